// Reading and writing the shadow. Marks start at a granule's start.
#ifndef WEAVEC_SHADOW_H
#define WEAVEC_SHADOW_H

#include "abi.h"

#include <stdbool.h>

// The first address that has no shadow.
#define WEAVEC_ADDRESS_END (1ul << 47)

// The granules at the end of an object whose shadow is not zero, at most.
enum { SHADOW_TAIL = (WEAVEC_SHADOW_DEAD + WEAVEC_GRANULE - 1) / WEAVEC_GRANULE };

static inline uint8_t *shadow_of(uintptr_t address) {
  return (uint8_t *)(address / WEAVEC_GRANULE + WEAVEC_SHADOW_OFFSET);
}

// How many granules `size` bytes touch.
static inline size_t granules_in(size_t size) { return (size + WEAVEC_GRANULE - 1) / WEAVEC_GRANULE; }

// Writes only the shadow that tells where an object ends, for an object whose shadow is zero so far.
static inline void shadow_mark_end(uintptr_t start, size_t size) {
  uint8_t *shadow = shadow_of(start);
  size_t granules = granules_in(size);
  for (size_t index = granules > SHADOW_TAIL ? granules - SHADOW_TAIL : 0; index < granules; index++) {
    size_t left = size - index * WEAVEC_GRANULE;
    shadow[index] = left < WEAVEC_SHADOW_DEAD ? WEAVEC_SHADOW_DEAD - left : 0;
  }
}

// Zeroes the shadow of every granule that the range touches. Long ranges give their shadow pages back.
void __weavec_shadow_clear(uintptr_t start, size_t size);

// The same for a range that most likely has no marks: it never makes a shadow page resident.
void __weavec_shadow_forget(uintptr_t start, size_t size);

// Replaces whole pages of the shadow with fresh ones, whatever is mapped there.
void __weavec_shadow_renew(uintptr_t start, size_t size);

static inline void shadow_mark_untracked(uintptr_t start, size_t size) { __weavec_shadow_clear(start, size); }

// Makes the range one live object. The caller keeps a dead granule after it.
static inline void shadow_mark_live(uintptr_t start, size_t size) {
  if (size > SHADOW_TAIL * WEAVEC_GRANULE)
    __weavec_shadow_clear(start, size);
  shadow_mark_end(start, size);
}

static inline void shadow_mark_dead(uintptr_t start, size_t size) {
  __builtin_memset(shadow_of(start), WEAVEC_SHADOW_DEAD, granules_in(size));
}

#endif
