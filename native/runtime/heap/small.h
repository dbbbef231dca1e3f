// The fast paths: making a small slot a live block, and a live block dead.
#ifndef WEAVEC_SMALL_H
#define WEAVEC_SMALL_H

#include "cache.h"
#include "shadow.h"

// Row r is the shadow of an object of 256 + r bytes and of the gap after it. Any tiny slot's is a part of a
// row.
extern const uint8_t __weavec_tiny_shadows[WEAVEC_GRANULE][72];

// Copies the first and the last `width` of `count` bytes. A neighbour's shadow may be another thread's to
// write, so stores overlap and never overshoot.
#define COPY_ENDS(to, from, count, width)                                                                    \
  (__builtin_memcpy(to, from, width),                                                                        \
   __builtin_memcpy((to) + (count) - (width), (from) + (count) - (width), width))

#define ZERO_ENDS(to, count, width)                                                                          \
  (__builtin_memset(to, 0, width), __builtin_memset((to) + (count) - (width), 0, width))

__attribute__((always_inline)) static inline void set_tiny_slot(uintptr_t address, size_t slot_size,
                                                                size_t size, bool zero) {
  const uint8_t *marks = __weavec_tiny_shadows[size % WEAVEC_GRANULE] + SHADOW_TAIL - size / WEAVEC_GRANULE;
  uint8_t *shadow = shadow_of(address);
  char *bytes = (char *)address;
  size_t granules = slot_size / WEAVEC_GRANULE;
  if (slot_size <= 32) {
    COPY_ENDS(shadow, marks, granules, 2);
    if (zero)
      ZERO_ENDS(bytes, slot_size, 16);
  } else if (slot_size <= 64) {
    COPY_ENDS(shadow, marks, granules, 4);
    if (zero)
      ZERO_ENDS(bytes, slot_size, 32);
  } else if (slot_size <= 128) {
    COPY_ENDS(shadow, marks, granules, 8);
    if (zero)
      ZERO_ENDS(bytes, slot_size, 64);
  } else {
    COPY_ENDS(shadow, marks, granules, 16);
    if (zero)
      ZERO_ENDS(bytes, slot_size, 128);
  }
}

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
