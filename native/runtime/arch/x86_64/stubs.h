// The instructions of a guard's cold stub on x86-64.
#ifndef WEAVEC_X86_64_STUBS_H
#define WEAVEC_X86_64_STUBS_H

#include "vectors.h"

ARCH_NO_VECTORS static inline const uint8_t *arch_cold_callee(const uint8_t *descriptor) {
  typedef int32_t __attribute__((aligned(1))) displacement;
  enum { JUMP_BYTES = 5 };
  const uint8_t *after_call = descriptor - JUMP_BYTES;
  return after_call + ((const displacement *)after_call)[-1];
}

#endif
