// Where the heap and its records lie, and how an address leads to its slot's record.
//
// The heap is cut into units. A span is a run of units that holds either the equal slots of one size class,
// or one large block. Every slot ends in dead bytes, so a pointer one past a block is still in its slot.
#ifndef WEAVEC_LAYOUT_H
#define WEAVEC_LAYOUT_H

#include "process.h"
#include "system.h"

enum {
  // Sixteen classes in steps of 16 bytes, then eight for each doubling.
  TINY_CLASSES = 16,
  SMALL_CLASSES = 72,
  LARGE_CLASS = SMALL_CLASSES,
  MIN_ALIGNMENT = 16,
  // The dead bytes after a block, at least. A tiny block makes do with one granule.
  SMALL_GAP = 32,
  // Slots are handled this many at a time, as the bits of a word.
  GROUP = 64,
  CACHE_LINE = 64,
  RECIPROCAL_SHIFT = 35,
};

// Every heap address has the same sixth byte. The two above it are ignored, since programs keep tags there.
enum { HEAP_KEY_POSITION = 5, HEAP_KEY = WEAVEC_HEAP_BASE >> 8 * HEAP_KEY_POSITION };

// One page of the shadow describes a unit.
#define UNIT (PAGE * WEAVEC_GRANULE)
#define TINY_MAX (TINY_CLASSES * MIN_ALIGNMENT - WEAVEC_GRANULE)
#define SMALL_MAX (32 * KIB - SMALL_GAP)

// The records lie apart from every block: the program's mappings, the table of units, and everything else.
#define RANGE_RECORDS WEAVEC_RECORDS_BASE
#define UNIT_TABLE (RANGE_RECORDS + 256 * MIB)
#define RECORDS (UNIT_TABLE + WEAVEC_HEAP_SIZE / UNIT * sizeof(struct unit))

struct unit {
  // In cache lines from RECORDS. The record at 0 is a span without blocks.
  uint32_t span;
  uint32_t flags;
};

// A slot's state is these flags and its slack, the bytes that its block leaves unused. 0 is never used.
enum {
  SLOT_LIVE = 1 << 15,
  // Of a live slot: a pool has marked parts of it.
  SLOT_POOLED = 1 << 14,
  // Of a dead slot: it is in quarantine.
  SLOT_WAITING = 1 << 14,
  // `realloc` made the block, by a small step or from a slot of the same size.
  SLOT_STEPPING = 1 << 13,
  // The program has kept a pointer that it made from this block and that lies outside it.
  SLOT_BIASED = 1 << 12,
  SLOT_SLACK = SLOT_BIASED - 1,
};

// See history.h.
struct history {
  uint32_t allocated, freed;
};

// Three arrays follow: each slot's state, each slot's mark, and a `struct group` for every GROUP slots.
struct span {
  // The first slot. For a large span, the block and its exact size.
  _Alignas(CACHE_LINE) uintptr_t start;
  size_t slot_size;
  // Divides an offset by the slot size. It is 0 for a large span.
  uint32_t reciprocal;
  // The length of the arrays: whole groups, which also cover a span's unused end.
  uint32_t capacity;
  uint32_t first_unit, unit_count;
  uint16_t slot_count, available_count;
  uint8_t class;
  // Its available slots hold zeroes.
  bool is_zeroed;
  // Slots were taken from it since the last sweep.
  bool is_in_demand;
  // The program may have changed its pages' protection, or they were moved here.
  bool is_remapped;
  // Its pages that have gone back to the system, as bits.
  uint64_t purged_pages;
  struct span *next;
  // Of a large span's block.
  struct history history;
};

#define heap_units ((struct unit *)UNIT_TABLE)

ARCH_NO_VECTORS static inline struct unit *unit_at(uintptr_t address) {
  return heap_units + (address - WEAVEC_HEAP_BASE) / UNIT;
}

ARCH_NO_VECTORS static inline struct span *span_at(uintptr_t address) {
  return (struct span *)RECORDS + unit_at(address)->span;
}

// Offsets have 32 bits, so that even a record that another thread is rewriting leads to readable memory.
ARCH_NO_VECTORS static inline size_t slot_at(const struct span *span, uintptr_t address) {
  return (uint32_t)(address - span->start) * (uint64_t)span->reciprocal >> RECIPROCAL_SHIFT;
}

ARCH_NO_VECTORS static inline uintptr_t slot_address(const struct span *span, size_t slot) {
  return span->start + slot * span->slot_size;
}

ARCH_NO_VECTORS static inline uint16_t *states_of(const struct span *span) { return (uint16_t *)(span + 1); }

ARCH_NO_VECTORS static inline uint16_t *state_at(uintptr_t address) {
  const struct span *span = span_at(address);
  return states_of(span) + slot_at(span, address);
}

#endif
