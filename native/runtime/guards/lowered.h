// What lowered guards, frames and globals share with the code that serves them.
#ifndef WEAVEC_LOWERED_H
#define WEAVEC_LOWERED_H

#include "abi.h"

// A guard's cold stub calls a gateway, which jumps to a trampoline. The 4 bytes before the gateway hold the
// distance from it to the name of the guard's file. The stub then jumps back with a five-byte instruction,
// and ends in a descriptor:
//
//   a byte    the kind and its flags
//   a byte    how many bytes the accesses span
//   LEB128    with WEAVEC_COLD_ROOTED, the signed offset of the root
//   LEB128    with WEAVEC_COLD_BOUNDED, the object's size
//   LEB128    for WEAVEC_COLD_SWEEP, the signed stride
//
// and then for each access, leaving out what its flags say is known:
//
//   a byte    the low bits of its site word, and the WEAVEC_ACCESS flags
//   a byte    its offset
//   a byte    its size
//   4 bytes   the distance from here to its file's name
//   LEB128    its line less the previous access's, signed
//   LEB128    its column
//
// The stub passes a pointer in a register, and may push a length and an offset.
enum weavec_cold_kind {
  // Accesses at their offsets from pointer + offset.
  WEAVEC_COLD_FIELDS,
  // One access of `length` bytes.
  WEAVEC_COLD_RANGE,
  // Accesses at their offsets, repeated every stride within `length` bytes.
  WEAVEC_COLD_SWEEP,
  // The pointer is an address, and the offset is its root.
  WEAVEC_COLD_ROOT,
};

enum {
  WEAVEC_COLD_KIND_BITS = 3,
  // The pointer is the start of a local or a global, whose size stands in for the shadow.
  WEAVEC_COLD_BOUNDED = 1 << 2,
  WEAVEC_COLD_CONTINUE = WEAVEC_SITE_CONTINUE,
  // One access fills the span.
  WEAVEC_COLD_SINGLE = 1 << 4,
  // The accesses lie in the object of a root.
  WEAVEC_COLD_ROOTED = 1 << 6,
  // They lie in one object even outside the heap.
  WEAVEC_COLD_ONE_OBJECT = 1 << 7,
};
// All is well if the shadow has `length` live bytes at the pointer. A macro, for the trampoline.
#define WEAVEC_COLD_ASKS_SHADOW 0x20

enum {
  WEAVEC_ACCESS_SITE_BITS = WEAVEC_SITE_WRITE | WEAVEC_SITE_TOLERATED | WEAVEC_SITE_PROVEN,
  // Its size is a granule's.
  WEAVEC_ACCESS_WORD = 1 << 3,
  WEAVEC_ACCESS_NEW_FILE = 1 << 4,
  WEAVEC_ACCESS_NEW_LINE = 1 << 5,
  WEAVEC_ACCESS_NEW_COLUMN = 1 << 6,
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

// The bytes that a frame sets aside for each call of `swapcontext`.
#define WEAVEC_SUSPENSION_SIZE 32

#endif
