// A gathered or masked access is held to the object of its base.
// FLAGS: -mavx2
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
// RUN-INPUT: 3
#include <immintrin.h>
#include <stdlib.h>

typedef int lanes __attribute__((ext_vector_type(4)));
typedef _Bool mask __attribute__((ext_vector_type(4)));

int main(int argc, char **argv) {
  int *one = calloc(4, sizeof *one), *other = calloc(4, sizeof *other);
  if (!one || !other)
    abort();
  volatile long from = (long)one, to = (long)other;
  int index = (to - from) / 4;
  __m128i all = _mm_set1_epi32(-1);
  switch (atoi(argv[1])) {
  case 0: return __builtin_masked_gather((mask)1, (lanes)index, one)[0]; // TRAP: object
  case 1: __builtin_masked_scatter((mask)1, (lanes)index, (lanes)99, one); break; // TRAP: object
  case 2: _mm_maskstore_epi32(one + index, all, all); break; // TRAP: object
  case 3: _mm_maskmoveu_si128(all, all, (char *)(one + index)); break; // TRAP: object
  }
  return 0;
}
