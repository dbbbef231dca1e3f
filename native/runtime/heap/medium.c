// Where the slots of freed medium blocks wait. A slot passes through these queues, or leaves one for reuse:
//
//   warm    resident, and dead in the shadow
//   cold    given back, and still dead, which costs an eighth of its size
//   blank   its shadow given back too
#include "large.h"

#include "shadow.h"

// As with small slots, the first ones freed and then one in this many are retained for long, without their
// pages.
enum { SAMPLE_PERIOD = 256 };

// A queue holds this much before its oldest slot is used again.
#define WAITING_BYTES (1 * MIB)
#define COLD_BYTES (64 * MIB)
#define RETAINED_BYTES (4 * MIB)

struct pool {
  _Alignas(64) struct lock lock;
  struct large_queue warm, cold, blank, retained;
  size_t idle_bytes;
  size_t slot_count;
  size_t release_count;
};

static struct pool pools[MEDIUM_CLASSES];

static size_t slots_in(size_t class, size_t bytes) { return larger(bytes / large_slot_size(class), 1); }

static struct large_slot *map_slot(size_t class) {
  struct pool *pool = &pools[class];
  struct large_slot *slot = unused_slot(class, pool->slot_count);
  if (!slot || !system_replace(start_of(slot), large_slot_size(class), READ_WRITE, 0))
    return NULL;
  pool->slot_count++;
  return slot;
}

static struct large_slot *pop_warm(struct pool *pool) {
  struct large_slot *slot = queue_pop(&pool->warm);
  __atomic_store_n(&pool->idle_bytes, pool->idle_bytes - slot->dirty, __ATOMIC_RELAXED);
  __weavec_count_usage(slot->dirty, -slot->dirty);
  return slot;
}

struct large_slot *__weavec_take_medium(size_t class) {
  struct pool *pool = &pools[class];
  struct large_slot *slot;
  lock_acquire(&pool->lock);
  if (pool->warm.length > slots_in(class, WAITING_BYTES)) {
    slot = pop_warm(pool);
  } else if (pool->cold.length > slots_in(class, WAITING_BYTES)) {
    slot = queue_pop(&pool->cold);
    __weavec_count_refault(extent_of(slot));
  } else {
    slot = pool->blank.length ? queue_pop(&pool->blank) : map_slot(class);
  }
  lock_release(&pool->lock);
  return slot;
}

static void give_back_pages(struct large_slot *slot) {
  system_discard(start_of(slot), slot->dirty);
  __weavec_count_usage(-slot->dirty, 0);
  slot->dirty = 0;
}

static void push_cold(struct pool *pool, size_t class, struct large_slot *slot) {
  queue_push(&pool->cold, slot);
  if (pool->cold.length <= slots_in(class, COLD_BYTES))
    return;
  struct large_slot *oldest = queue_pop(&pool->cold);
  __weavec_shadow_forget(start_of(oldest), large_slot_size(class));
  oldest->marked = false;
  queue_push(&pool->blank, oldest);
}

void __weavec_give_medium(struct large_slot *slot) {
  size_t class = class_of(slot);
  struct pool *pool = &pools[class];
  shadow_mark_dead(start_of(slot) + slot->lead, slot->size);
  // Under libc such a block is unmapped, so programs free it with its guard page still in place.
  if (slot->page_aligned)
    system_call(SYS_mprotect, start_of(slot), large_slot_size(class), READ_WRITE, 0, 0, 0);
  lock_acquire(&pool->lock);
  if (pool->retained.length < slots_in(class, RETAINED_BYTES)) {
    give_back_pages(slot);
    // The queue fills from its far end, so that the earliest frees are the last to leave.
    queue_push_first(&pool->retained, slot);
  } else if (++pool->release_count % SAMPLE_PERIOD == 0) {
    give_back_pages(slot);
    queue_push(&pool->retained, slot);
    push_cold(pool, class, queue_pop(&pool->retained));
  } else {
    queue_push(&pool->warm, slot);
    __atomic_store_n(&pool->idle_bytes, pool->idle_bytes + slot->dirty, __ATOMIC_RELAXED);
    __weavec_count_usage(-slot->dirty, slot->dirty);
  }
  lock_release(&pool->lock);
}

size_t __weavec_large_idle(size_t class) {
  return class < MEDIUM_CLASSES ? __atomic_load_n(&pools[class].idle_bytes, __ATOMIC_RELAXED) : 0;
}

void __weavec_purge_large(size_t class, size_t bytes) {
  struct pool *pool = &pools[class];
  lock_acquire(&pool->lock);
  for (size_t purged = 0; purged < bytes && pool->warm.length;) {
    struct large_slot *slot = pop_warm(pool);
    purged += slot->dirty;
    give_back_pages(slot);
    push_cold(pool, class, slot);
  }
  lock_release(&pool->lock);
}

void __weavec_each_medium_lock(lock_action *action) {
  for (size_t class = 0; class < MEDIUM_CLASSES; class++)
    action(&pools[class].lock);
}
