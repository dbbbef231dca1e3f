// Where the slots of freed medium blocks wait. A slot passes through these queues, or leaves one for reuse:
//
//   warm    resident, and dead in the shadow
//   cold    given back, and still dead: this costs an eighth, so it can wait far longer
//   blank   its shadow given back too
#include "large.h"

#include "shadow.h"

// One freed slot in this many goes cold at once, after the first ones have filled that queue.
enum { SAMPLE_PERIOD = 256 };

#define WARM_BYTES (2 * MIB)
#define COLD_BYTES (8 * MIB)
#define COLD_BYTES_MAX (64 * MIB)

struct pool {
  _Alignas(64) struct lock lock;
  struct large_queue warm, cold, blank;
  size_t idle_bytes;
  size_t slot_count;
  size_t release_count;
};

static struct pool pools[MEDIUM_CLASSES];

// How many slots must be waiting in a queue before its oldest is used again.
static size_t delay(size_t class, size_t bytes) { return larger(bytes / large_slot_size(class), 1); }

static struct large_slot *map_slot(size_t class) {
  struct pool *pool = &pools[class];
  struct large_slot *slot = large_slots(class) + pool->slot_count;
  if (pool->slot_count == large_slot_count(class) ||
      !system_replace(start_of(slot), large_slot_size(class), READ_WRITE, 0))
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
  if (pool->warm.length > delay(class, WARM_BYTES)) {
    slot = pop_warm(pool);
  } else if (pool->cold.length > delay(class, COLD_BYTES)) {
    slot = queue_pop(&pool->cold);
    __weavec_count_refault(extent_of(slot));
  } else {
    slot = pool->blank.length ? queue_pop(&pool->blank) : map_slot(class);
  }
  lock_release(&pool->lock);
  return slot;
}

static void make_cold(struct pool *pool, size_t class, struct large_slot *slot) {
  system_discard(start_of(slot), slot->dirty);
  __weavec_count_usage(-slot->dirty, 0);
  slot->dirty = 0;
  queue_push(&pool->cold, slot);
  if (pool->cold.length <= delay(class, COLD_BYTES_MAX))
    return;
  struct large_slot *oldest = queue_pop(&pool->cold);
  __weavec_shadow_forget(start_of(oldest), large_slot_size(class));
  oldest->marked = false;
  queue_push(&pool->blank, oldest);
}

void __weavec_give_medium(struct large_slot *slot) {
  size_t class = class_of(slot);
  struct pool *pool = &pools[class];
  shadow_mark_dead(start_of(slot) + lead_of(slot), slot->size);
  // Under libc such a block is unmapped, so programs free it with its guard page still in place.
  if (slot->page_aligned)
    system_call(SYS_mprotect, start_of(slot), large_slot_size(class), READ_WRITE, 0, 0, 0);
  lock_acquire(&pool->lock);
  size_t turn = pool->release_count++;
  if (turn < delay(class, COLD_BYTES) || turn % SAMPLE_PERIOD == 0) {
    make_cold(pool, class, slot);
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
    make_cold(pool, class, slot);
  }
  lock_release(&pool->lock);
}

void __weavec_each_medium_lock(lock_action *action) {
  for (size_t class = 0; class < MEDIUM_CLASSES; class++)
    action(&pools[class].lock);
}
