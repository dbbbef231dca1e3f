// Holds an access to the object that its root points into.
#ifndef WEAVEC_ROOTS_H
#define WEAVEC_ROOTS_H

#include "abi.h"
#include "arch/arch.h"

// Where the modules of a process keep what they know of biased pointers and pools.
#define WEAVEC_CROSSINGS (WEAVEC_SHADOW_OFFSET - 0x8000)

// Whether an address that was computed from `root` is not in some other object. It passes if the address is
// dead, which the guard of its bytes reports, and if the root is in no object, live or in quarantine.
ARCH_NO_VECTORS ARCH_KEEPS_REGISTERS bool __weavec_stays_in_object(uintptr_t root, uintptr_t address);

// `pointer` was computed from `origin` and is kept. If it lies outside the origin's object, accesses may come
// into that object from any other.
ARCH_NO_VECTORS ARCH_KEEPS_REGISTERS void __weavec_record_bias(uintptr_t pointer, uintptr_t origin);

// The blocks of a pool outside the heap count as one object, as those inside a heap block do.
void __weavec_note_pool_range(uintptr_t start, uintptr_t end);

#endif
