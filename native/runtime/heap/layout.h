// Where the heap lies, and how a size or an address gives a class and a slot.
//
//   small blocks   one region for each class, in slots of 16 bytes to 32 KiB
//   large blocks   eight regions for each class, in slots of a power of two up to 512 GiB
//   metadata       apart from every block, so that no stray write reaches it
#ifndef WEAVEC_LAYOUT_H
#define WEAVEC_LAYOUT_H

#include "abi.h"
#include "system.h"

enum {
  // Sixteen classes in steps of 16 bytes, then eight for each doubling.
  TINY_CLASSES = 16,
  SMALL_CLASSES = 72,
  LARGE_FIRST_SHIFT = 16,
  LARGE_AREA_SHIFT = 39,
  LARGE_CLASSES = LARGE_AREA_SHIFT - LARGE_FIRST_SHIFT + 1,
  METADATA_SHIFT = 34,
  MIN_ALIGNMENT = 16,
  // The dead bytes after a block, at least. A tiny block makes do with one granule.
  SMALL_GAP = 32,
};

#define REGION_SIZE (1ul << WEAVEC_REGION_SHIFT)
#define TINY_MAX (TINY_CLASSES * MIN_ALIGNMENT - WEAVEC_GRANULE)
#define SMALL_MAX (32 * KIB - SMALL_GAP)

// Above the addresses that JavaScript engines pick at random, and below position-independent executables.
#define LARGE_BASE 0x400000000000ul
#define SMALL_BASE (LARGE_BASE + ((uintptr_t)LARGE_CLASSES << LARGE_AREA_SHIFT))
#define HEAP_END (SMALL_BASE + SMALL_CLASSES * REGION_SIZE)
#define METADATA_BASE (HEAP_END + REGION_SIZE)
#define METADATA_SIZE ((size_t)(SMALL_CLASSES + LARGE_CLASSES) << METADATA_SHIFT)

struct size_class {
  // 2^64 / slot_size, rounded up: a multiplication divides exactly within a region.
  uint64_t reciprocal;
  uint32_t slot_size;
  // A span has 2^span_shift slots, which fill whole pages.
  uint32_t span_shift;
};

extern HIDDEN const struct size_class __weavec_size_classes[SMALL_CLASSES];

static inline size_t slot_size_of(size_t class) { return __weavec_size_classes[class].slot_size; }

static inline size_t tiny_class_for(size_t size) { return (size + WEAVEC_GRANULE - 1) / MIN_ALIGNMENT; }

static inline size_t small_class_for(size_t size) {
  if (size <= TINY_MAX)
    return tiny_class_for(size);
  size_t last = size + SMALL_GAP - 1;
  size_t magnitude = 63 - __builtin_clzl(last);
  return TINY_CLASSES + (magnitude - 8) * 8 + (last >> (magnitude - 3) & 7);
}

static inline bool is_small_address(uintptr_t address) {
  return address - SMALL_BASE < HEAP_END - SMALL_BASE;
}
static inline bool is_large_address(uintptr_t address) {
  return address - LARGE_BASE < SMALL_BASE - LARGE_BASE;
}

static inline size_t small_class_at(uintptr_t address) {
  return (address - SMALL_BASE) >> WEAVEC_REGION_SHIFT;
}
static inline uintptr_t region_of(size_t class) { return SMALL_BASE + (class << WEAVEC_REGION_SHIFT); }

static inline size_t slot_at(size_t class, uintptr_t address) {
  return (unsigned __int128)(address % REGION_SIZE) * __weavec_size_classes[class].reciprocal >> 64;
}

static inline uintptr_t slot_address(size_t class, size_t slot) {
  return region_of(class) + slot * slot_size_of(class);
}

// Tables grow both ways from here, so that a class in light use needs few page tables. The stride is uneven
// to spread the classes over the TLB and the cache.
static inline void *metadata_of(size_t class) {
  size_t stride = (1ul << METADATA_SHIFT) + 2 * MIB + 45 * PAGE + 320;
  return (void *)(METADATA_BASE + class * stride + (1ul << (METADATA_SHIFT - 2)) + MIB);
}

// A small slot's state is these flags and its slack, the bytes that the block leaves unused. 0 is never used.
enum { SLOT_LIVE = 1 << 15, SLOT_POOLED = 1 << 14, SLOT_SLACK = SLOT_POOLED - 1 };

static inline uint16_t *state_of(size_t class, size_t slot) { return (uint16_t *)metadata_of(class) + slot; }

#endif
