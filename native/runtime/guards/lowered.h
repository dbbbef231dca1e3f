// What lowered guards, frames and globals share with the code that serves them.
#ifndef WEAVEC_LOWERED_H
#define WEAVEC_LOWERED_H

#include "abi.h"

// A guard's cold stub calls a trampoline, jumps back with a five-byte instruction, and ends in a descriptor:
//
//   a byte    the kind
//   a byte    how many bytes the accesses span
//   LEB128    with WEAVEC_COLD_BOUNDED, the object's size
//   LEB128    for WEAVEC_COLD_SWEEP, the stride in two's complement
//
// and then for each access:
//
//   a byte    the low bits of its site word, and the flags below
//   4 bytes   with WEAVEC_ACCESS_NEW_FILE, the distance from here to the file's name
//   LEB128    its offset, size, line and column
//
// The stub passes a pointer in r11, and may push an offset and a length.
enum weavec_cold_kind {
  // Accesses at their offsets from pointer + offset.
  WEAVEC_COLD_FIELDS,
  // One access of `length` bytes.
  WEAVEC_COLD_RANGE,
  // Accesses at their offsets, repeated every stride within `length` bytes.
  WEAVEC_COLD_SWEEP,
  // pointer + offset is outside the slot that starts at the pointer.
  WEAVEC_COLD_FAR,
  // Added to a kind: the pointer is the start of a local or a global, whose size stands in for the shadow.
  WEAVEC_COLD_BOUNDED = 4,
};

enum {
  WEAVEC_ACCESS_SITE_BITS = (1 << WEAVEC_SITE_TEMPLATE_SHIFT) - 1,
  WEAVEC_ACCESS_NEW_FILE = 1 << 6,
  WEAVEC_ACCESS_LAST = 1 << 7,
};

// The address of a word that holds the complement of the lowest tracked address in the main thread's stack.
// In a plain host it stays zero, which no complement is below.
#define WEAVEC_MAIN_STACK_WORD (WEAVEC_REGION_TABLE + 0x7ff8)

// An entry of the section `weavec_globals`. The gaps lie before the object and after its last granule.
struct weavec_global {
  int32_t distance;
  uint32_t size;
  uint16_t gap_before;
  uint16_t gap_after;
};

// How many dead bytes follow an object's last granule. They are few, or recursion would overflow the stack.
static inline size_t gap_after(size_t size) { return size <= 8 ? 8 : size <= 64 ? 16 : 32; }

// The dead bytes on each side of a variable-length array or a block from `alloca`.
#define WEAVEC_DYNAMIC_GAP 16

#endif
