// The slow paths of a thread's cache, and its life cycle.
#include "cache.h"

#include <limits.h>
#include <pthread.h>

enum {
  WAITING_MAX = 1024,
  BATCH_MAX = 128,
  // One freed slot in this many is retained for long, once the first ones have filled the room for that.
  SAMPLE_PERIOD = 2048,
  // A thread borrows a cache this many times before it keeps one. One that first frees in its last moments,
  // when no destructor can run any more, would leak it.
  BORROWS = 16,
};

__thread struct cache *__weavec_cache;
static __thread int borrows __attribute__((tls_model("local-exec")));

static struct lock lock;
// The caches of threads that have ended. Their freed slots go on waiting.
static struct cache *parked;
static size_t cache_count;
static pthread_key_t exit_key;
static enum { KEY_NONE, KEY_MADE, KEY_REFUSED } key_state;

// Half of a ring is for waiting slots. The other half has room for ready ones and for one step of frees.
static uint32_t waiting_limit(const struct bin *bin) { return (bin->mask + 1) / 2; }
static uint32_t step_of(const struct bin *bin) {
  return smaller(larger(waiting_limit(bin) / 4, 1), BATCH_MAX / 2);
}
static uint32_t batch_of(const struct bin *bin) { return smaller(waiting_limit(bin) / 2, BATCH_MAX); }

// Later caches are smaller, which keeps the quarantine of a thousand threads within bounds.
static size_t ring_length(size_t class, size_t ordinal) {
  size_t bytes = (ordinal == 0   ? 32 * KIB
                  : ordinal < 32 ? 16 * KIB
                                 : 4 * KIB) *
                 (class < TINY_CLASSES / 2 ? 2 : 1);
  size_t waiting = larger(smaller(bytes / slot_size_of(class), WAITING_MAX), ordinal < 4 ? 4 : 2);
  return 2ul << (63 - __builtin_clzl(waiting));
}

static struct cache *create_cache(size_t ordinal) {
  size_t entries = 0;
  for (size_t class = 0; class < SMALL_CLASSES; class++)
    entries += ring_length(class, ordinal);
  size_t size = round_up(sizeof(struct cache) + entries * sizeof(uint32_t), PAGE);
  long start = system_map(0, size, READ_WRITE, MAP_PRIVATE);
  if (start < 0)
    return NULL;
  struct cache *cache = (struct cache *)start;
  cache->shard = ordinal % SHARDS;
  uint32_t *ring = cache->rings;
  for (size_t class = 0; class < SMALL_CLASSES; class++) {
    struct bin *bin = &cache->bins[class];
    *bin = (struct bin){.ring = ring, .mask = ring_length(class, ordinal) - 1};
    bin->tend_at = step_of(bin);
    ring += bin->mask + 1;
  }
  return cache;
}

static void return_ready(struct bin *bin, size_t class, uint32_t count) {
  while (count) {
    uint32_t first = bin->head & bin->mask;
    uint32_t run = smaller(count, bin->mask + 1 - first);
    __weavec_return_slots(class, bin->ring + first, run);
    bin->head += run;
    count -= run;
  }
}

static void park(struct cache *cache) {
  lock_acquire(&lock);
  cache->next = parked;
  parked = cache;
  lock_release(&lock);
}

static void leave_cache(void *argument) {
  struct cache *cache = argument;
  __weavec_cache = NULL;
  borrows = INT_MIN;
  for (size_t class = 0; class < SMALL_CLASSES; class++) {
    struct bin *bin = &cache->bins[class];
    return_ready(bin, class, bin->ripe - bin->head);
  }
  park(cache);
}

static struct cache *borrow_cache(void) {
  if (__weavec_cache)
    return __weavec_cache;
  lock_acquire(&lock);
  struct cache *cache = parked;
  if (cache)
    parked = cache->next;
  else
    cache = create_cache(cache_count++);
  lock_release(&lock);
  return cache;
}

static bool has_exit_key(void) {
  lock_acquire(&lock);
  if (key_state == KEY_NONE)
    key_state = pthread_key_create(&exit_key, leave_cache) == 0 ? KEY_MADE : KEY_REFUSED;
  lock_release(&lock);
  return key_state == KEY_MADE;
}

static void end_borrow(struct cache *cache) {
  if (cache == __weavec_cache)
    return;
  if (++borrows < BORROWS || !has_exit_key()) {
    park(cache);
    return;
  }
  // First, because setting the key may allocate.
  __weavec_cache = cache;
  int saved = errno;
  pthread_setspecific(exit_key, cache);
  errno = saved;
}

static void refill(struct bin *bin, size_t class, size_t shard) {
  uint32_t slots[BATCH_MAX];
  size_t count = __weavec_take_slots(class, shard, slots, batch_of(bin));
  while (count)
    bin->ring[--bin->head & bin->mask] = slots[--count];
}

uint32_t __weavec_take_slot(size_t class) {
  struct cache *cache = borrow_cache();
  uint32_t slot = 0;
  if (!cache) {
    __weavec_take_slots(class, 0, &slot, 1);
    return slot;
  }
  struct bin *bin = &cache->bins[class];
  if (!bin_has_ready(bin))
    refill(bin, class, cache->shard);
  if (bin_has_ready(bin))
    slot = bin_take(bin);
  end_borrow(cache);
  return slot;
}

void __weavec_give_slot(size_t class, uint32_t slot) {
  struct cache *cache = borrow_cache();
  if (!cache) {
    __weavec_return_slots(class, &slot, 1);
    return;
  }
  bin_give(&cache->bins[class], class, slot);
  end_borrow(cache);
}

// Trades slots that have just ripened for retained ones. With none in return, the first ready slot fills the
// hole.
static void retain_some(struct bin *bin, size_t class, uint32_t ripened) {
  bin->unsampled += ripened;
  for (; ripened && (bin->unsampled >= SAMPLE_PERIOD || __weavec_retains_more(class)); ripened--) {
    bin->unsampled = 0;
    uint32_t *entry = &bin->ring[(bin->ripe - ripened) & bin->mask];
    uint32_t released = __weavec_retain_slot(class, *entry);
    *entry = released ? released : bin_take(bin);
  }
}

void __weavec_tend_bin(struct bin *bin, size_t class) {
  uint32_t limit = waiting_limit(bin);
  uint32_t waiting = bin->tail - bin->ripe;
  if (waiting > limit) {
    bin->ripe += waiting - limit;
    retain_some(bin, class, waiting - limit);
  }
  uint32_t ready = bin->ripe - bin->head;
  if (ready + step_of(bin) > limit) {
    return_ready(bin, class, ready - limit / 4);
    // While the heap shrinks, each sample would keep a whole span from being given back.
    bin->unsampled = 0;
  }
  bin->tend_at = bin->tail + step_of(bin);
}

// Stays the same while `lock` is held. Leaving the other shards alone saves a fork from copying their pages.
static size_t shards_in_use(void) { return smaller(larger(cache_count, 1), SHARDS); }

void __weavec_lock_small(void) {
  lock_acquire(&lock);
  __weavec_each_span_lock(lock_acquire, shards_in_use());
}

void __weavec_unlock_small(void) {
  __weavec_each_span_lock(lock_release, shards_in_use());
  lock_release(&lock);
}
