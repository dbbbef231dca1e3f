// The shared pool of each small class. Its region is cut into spans, each with a bitmap of free slots.
// A slot that is not a live block is dead in the shadow, also after its memory has been given back.
#include "heap.h"
#include "shadow.h"

enum { SPAN_WORDS = 8 };

// Each class starts this much further into its region than the last. Addresses that differ only in their high
// bits compete for the same entries of the TLB and of the cache.
#define STAGGER (3 * MIB + 292 * KIB)
#define BUSY_FROM (1 * MIB)
#define HUGE_PAGE (2 * MIB)
// A class gets huge pages once one more of them is a small share of what it has.
#define HUGE_PAGES_FROM (4 * MIB)

// Span 0 is never used, so 0 ends a list and no slot is numbered 0.
struct span {
  uint64_t free[SPAN_WORDS];
  uint32_t next, previous;
  uint32_t free_count;
  uint32_t shard;
};

struct list {
  uint32_t first, last;
};

// The spans in use are shared out among threads, which so contend neither for a lock nor for the cache lines
// of the shadow. A shard's lock comes before its pool's.
struct shard {
  struct lock lock;
  // Spans with some free slots.
  struct list partial;
};

struct pool {
  _Alignas(64) struct lock lock;
  // Empty spans that are resident, and those that were given back.
  struct list idle, purged;
  uint32_t last_span;
  size_t idle_bytes;
  // The offsets in the region between which it is mapped.
  size_t mapped_from, mapped_to;
  bool wants_huge_pages;
};

static struct pool pools[SMALL_CLASSES];
// Apart from the pools, whose cache lines change often.
static bool busy[SMALL_CLASSES];
static struct shard shards[SHARDS][SMALL_CLASSES];

static struct span *span_at(size_t class, size_t number) {
  return (struct span *)metadata_of(class) - number;
}
static size_t span_slots(size_t class) { return 1ul << __weavec_size_classes[class].span_shift; }
static size_t span_bytes(size_t class) { return span_slots(class) * slot_size_of(class); }
static uintptr_t span_address(size_t class, size_t number) {
  return region_of(class) + number * span_bytes(class);
}

static void push_last(size_t class, struct list *list, uint32_t number) {
  struct span *span = span_at(class, number);
  span->next = 0;
  span->previous = list->last;
  *(list->last ? &span_at(class, list->last)->next : &list->first) = number;
  list->last = number;
}

static uint32_t take_out(size_t class, struct list *list, uint32_t number) {
  struct span *span = span_at(class, number);
  *(span->previous ? &span_at(class, span->previous)->next : &list->first) = span->next;
  *(span->next ? &span_at(class, span->next)->previous : &list->last) = span->previous;
  return number;
}

static bool map_up_to(size_t class, size_t needed) {
  struct pool *pool = &pools[class];
  if (needed <= pool->mapped_to)
    return true;
  size_t end = round_up(needed, needed - pool->mapped_from < HUGE_PAGE ? 512 * KIB : HUGE_PAGE);
  uintptr_t start = region_of(class) + pool->mapped_to;
  if (end >= REGION_SIZE || !system_replace(start, end - pool->mapped_to, READ_WRITE, 0))
    return false;
  if (pool->mapped_to - pool->mapped_from >= HUGE_PAGES_FROM)
    pool->wants_huge_pages = system_advise(start, end - pool->mapped_to, MADV_HUGEPAGE);
  pool->mapped_to = end;
  return true;
}

static uint32_t carve_span(size_t class) {
  struct pool *pool = &pools[class];
  bool first = pool->last_span == 0;
  uint32_t number = first ? (__weavec_random_start(REGION_SIZE) + (class + 1) * STAGGER) / span_bytes(class)
                          : pool->last_span + 1;
  if (first)
    pool->mapped_from = pool->mapped_to = round_down(number * span_bytes(class) - PAGE, PAGE);
  if (!map_up_to(class, (number + 1) * span_bytes(class) + PAGE))
    return 0;
  pool->last_span = number;
  if (!busy[class] && number * span_bytes(class) - pool->mapped_from >= BUSY_FROM)
    __atomic_store_n(&busy[class], true, __ATOMIC_RELAXED);
  // A page on either side is dead too, for accesses that miss the first or the last block.
  shadow_mark_dead(span_address(class, number), span_bytes(class) + PAGE);
  if (first)
    shadow_mark_dead(span_address(class, number) - PAGE, PAGE);

  // The first span uses every other slot, which gives a small heap wide gaps at little cost.
  uint64_t pattern = first ? 0x5555555555555555 : UINT64_MAX;
  struct span *span = span_at(class, number);
  size_t slots = span_slots(class);
  for (size_t word = 0; word * 64 < slots; word++)
    span->free[word] = slots < 64 ? pattern & ((1ul << slots) - 1) : pattern;
  span->free_count = first ? slots / 2 : slots;
  return number;
}

// Gives the most recently used empty span, whose pages may still be in the cache, or 0.
static uint32_t open_span(size_t class) {
  struct pool *pool = &pools[class];
  size_t bytes = span_bytes(class);
  uint32_t number;
  lock_acquire(&pool->lock);
  if (pool->idle.last) {
    number = take_out(class, &pool->idle, pool->idle.last);
    __atomic_store_n(&pool->idle_bytes, pool->idle_bytes - bytes, __ATOMIC_RELAXED);
    __weavec_count_usage(0, -bytes);
  } else if (pool->purged.first) {
    number = take_out(class, &pool->purged, pool->purged.first);
    __weavec_count_refault(bytes);
  } else {
    number = carve_span(class);
  }
  __weavec_count_usage(number ? bytes : 0, 0);
  lock_release(&pool->lock);
  return number;
}

static void close_span(size_t class, uint32_t number) {
  struct pool *pool = &pools[class];
  size_t bytes = span_bytes(class);
  lock_acquire(&pool->lock);
  push_last(class, &pool->idle, number);
  __atomic_store_n(&pool->idle_bytes, pool->idle_bytes + bytes, __ATOMIC_RELAXED);
  __weavec_count_usage(-bytes, bytes);
  lock_release(&pool->lock);
}

static size_t take_from_first_span(size_t class, struct list *partial, uint32_t *slots, size_t count) {
  uint32_t number = partial->first;
  struct span *span = span_at(class, number);
  size_t taken = 0;
  count = smaller(count, span->free_count);
  for (size_t word = 0; taken < count; word++) {
    uint32_t first = number * span_slots(class) + word * 64;
    uint64_t bits = span->free[word];
    for (; bits && taken < count; bits &= bits - 1)
      slots[taken++] = first + __builtin_ctzl(bits);
    span->free[word] = bits;
  }
  if ((span->free_count -= taken) == 0)
    take_out(class, partial, number);
  return taken;
}

size_t __weavec_take_slots(size_t class, size_t shard_number, uint32_t *slots, size_t count) {
  struct shard *shard = &shards[shard_number][class];
  lock_acquire(&shard->lock);
  uint32_t opened = shard->partial.first ? 0 : open_span(class);
  if (opened) {
    span_at(class, opened)->shard = shard_number;
    push_last(class, &shard->partial, opened);
  }
  size_t taken = 0;
  while (taken < count && shard->partial.first)
    taken += take_from_first_span(class, &shard->partial, slots + taken, count - taken);
  lock_release(&shard->lock);
  if (opened)
    __weavec_balance_usage();
  return taken;
}

// Returns true when that empties the span.
static bool return_slot(size_t class, struct shard *shard, uint32_t number, size_t position) {
  struct span *span = span_at(class, number);
  uint64_t bit = 1ul << position % 64;
  // Two threads that free one block at the same instant can both get here.
  if (unlikely(span->free[position / 64] & bit))
    return false;
  span->free[position / 64] |= bit;
  if (span->free_count++ == 0)
    push_last(class, &shard->partial, number);
  if (likely(span->free_count < span_slots(class)))
    return false;
  close_span(class, take_out(class, &shard->partial, number));
  return true;
}

void __weavec_return_slots(size_t class, const uint32_t *slots, size_t count) {
  size_t shift = __weavec_size_classes[class].span_shift;
  bool emptied = false;
  for (size_t index = 0; index < count;) {
    // A span stays with its shard for as long as any of its slots is out.
    size_t shard_number = span_at(class, slots[index] >> shift)->shard;
    struct shard *shard = &shards[shard_number][class];
    lock_acquire(&shard->lock);
    for (; index < count && span_at(class, slots[index] >> shift)->shard == shard_number; index++)
      emptied |= return_slot(class, shard, slots[index] >> shift, slots[index] & (span_slots(class) - 1));
    lock_release(&shard->lock);
  }
  if (emptied)
    __weavec_balance_usage();
}

bool __weavec_is_busy(size_t class) { return __atomic_load_n(&busy[class], __ATOMIC_RELAXED); }

size_t __weavec_small_idle(size_t class) {
  return __atomic_load_n(&pools[class].idle_bytes, __ATOMIC_RELAXED);
}

void __weavec_purge_small(size_t class, size_t bytes) {
  struct pool *pool = &pools[class];
  size_t step = span_bytes(class);
  size_t purged = 0;
  lock_acquire(&pool->lock);
  // Otherwise the kernel would fill the holes again, to make huge pages.
  if (pool->wants_huge_pages)
    pool->wants_huge_pages = !system_advise(region_of(class) + pool->mapped_from,
                                            pool->mapped_to - pool->mapped_from, MADV_NOHUGEPAGE);
  // Spans tend to empty in address order, up or down, so a run of them takes one system call.
  uintptr_t start = 0, end = 0;
  for (; purged < bytes && pool->idle.first; purged += step) {
    uint32_t number = take_out(class, &pool->idle, pool->idle.first);
    push_last(class, &pool->purged, number);
    uintptr_t address = span_address(class, number);
    if (address != end && address + step != start) {
      if (start)
        system_advise(start, end - start, MADV_DONTNEED);
      start = end = address;
    }
    start = smaller(start, address);
    end = larger(end, address + step);
  }
  if (start)
    system_advise(start, end - start, MADV_DONTNEED);
  __atomic_store_n(&pool->idle_bytes, pool->idle_bytes - purged, __ATOMIC_RELAXED);
  __weavec_count_usage(0, -purged);
  lock_release(&pool->lock);
}

void __weavec_each_span_lock(lock_action *action, size_t shard_count) {
  for (size_t shard = 0; shard < shard_count; shard++)
    for (size_t class = 0; class < SMALL_CLASSES; class++)
      action(&shards[shard][class].lock);
  for (size_t class = 0; class < SMALL_CLASSES; class++)
    action(&pools[class].lock);
}
