// The fast paths: making a small slot a live block, and a live block dead.
#ifndef WEAVEC_SMALL_H
#define WEAVEC_SMALL_H

#include "cache.h"
#include "marks.h"

static inline void *open_tiny_block(size_t class, size_t slot, size_t size) {
  size_t slot_size = (class + 1) * MIN_ALIGNMENT;
  uintptr_t address = region_of(class) + slot * slot_size;
  *state_of(class, slot) = SLOT_LIVE | (slot_size - size);
  set_tiny_slot(address, slot_size, size, true);
  return (void *)address;
}

// Null when the thread's cache has nothing ready.
static inline void *try_allocate_tiny(size_t size) {
  struct cache *cache = __weavec_cache;
  if (unlikely(size > TINY_MAX || !cache))
    return NULL;
  size_t class = tiny_class_for(size);
  struct bin *bin = &cache->bins[class];
  if (unlikely(!bin_has_ready(bin)))
    return NULL;
  void *block = open_tiny_block(class, bin_take(bin), size);
  __builtin_assume(block != NULL);
  return block;
}

// Marks a block freed and gives its slot's number, or 0 when `address` is not a live block's start.
static inline uint32_t close_small_block(size_t class, uintptr_t address) {
  size_t slot = slot_at(class, address);
  uint16_t *state = state_of(class, slot);
  if (unlikely(slot_address(class, slot) != address || !(*state & SLOT_LIVE)))
    return 0;
  *state &= SLOT_SLACK;
  if (likely(class < TINY_CLASSES))
    set_tiny_slot(address, slot_size_of(class), 0, false);
  else
    shadow_mark_dead(address, slot_size_of(class));
  return slot;
}

static inline void quarantine_slot(size_t class, uint32_t slot) {
  struct cache *cache = __weavec_cache;
  if (likely(cache))
    bin_give(&cache->bins[class], class, slot);
  else
    __weavec_give_slot(class, slot);
}

#endif
