// Guarded code keeps values in vector registers across a guard, and ordinary C may overwrite them.
#ifndef WEAVEC_VECTOR_STATE_H
#define WEAVEC_VECTOR_STATE_H

#include <cpuid.h>
#include <stdbool.h>
#include <stdint.h>

#define NO_VECTORS __attribute__((target("general-regs-only")))

// x87, SSE, AVX and the three parts of AVX-512.
#define VECTOR_COMPONENTS 0xe7

struct vector_state {
  _Alignas(64) uint64_t words[2688 / sizeof(uint64_t)];
  bool extended;
};

NO_VECTORS static inline void save_vectors(struct vector_state *state) {
  unsigned eax, ebx, ecx, edx;
  __cpuid(1, eax, ebx, ecx, edx);
  state->extended = ecx & bit_OSXSAVE;
  // `xrstor` wants zeroes in the part of the header that `xsave` does not write.
  for (unsigned word = 64; word < 72; word++)
    state->words[word] = 0;
  if (state->extended)
    __asm__ volatile("xsave64 %0" : "+m"(state->words) : "a"(VECTOR_COMPONENTS), "d"(0));
  else
    __asm__ volatile("fxsave64 %0" : "+m"(state->words));
}

NO_VECTORS static inline void restore_vectors(const struct vector_state *state) {
  if (state->extended)
    __asm__ volatile("xrstor64 %0" ::"m"(state->words), "a"(VECTOR_COMPONENTS), "d"(0));
  else
    __asm__ volatile("fxrstor64 %0" ::"m"(state->words));
}

#endif
