// An aligned vector must touch its own object, though it starts in a gap or follows one that overhangs.
// FLAGS: -mavx2
// RUN-INPUT: 0 1
// RUN-INPUT: 0 4
// RUN-INPUT: 1 1
// RUN-INPUT: 2 3
// RUN-INPUT: 3 31
#include <immintrin.h>
#include <stdint.h>
#include <stdlib.h>

__attribute__((noinline)) int indexed(__m256i *vectors, long index) {
  return _mm256_movemask_epi8(_mm256_load_si256(vectors + index)); // TRAP: object
}

__attribute__((noinline)) int second(__m256i *vectors, long unused) {
  return _mm256_movemask_epi8(_mm256_load_si256(vectors + 1)); // TRAP: object
}

__attribute__((noinline)) int scanned(__m256i *vectors, long count) {
  int sum = 0;
  for (long index = 1; index < count; index++)
    sum += _mm256_movemask_epi8(_mm256_load_si256(vectors + index)); // TRAP: object
  return sum;
}

__attribute__((noinline)) int after(char *bytes, long offset) {
  return _mm256_movemask_epi8(_mm256_load_si256((__m256i *)(bytes + offset))); // TRAP: object
}

static int from_odd_root(__m256i *vectors, long offset) { return after((char *)vectors + 1, offset); }

int main(int argc, char **argv) {
  int (*const functions[])(__m256i *, long) = {indexed, second, scanned, from_odd_root};
  int kind = atoi(argv[1]);
  void *volatile blocks[20];
  for (int index = 0; index < 20; index++)
    blocks[index] = calloc(kind == 2 ? 40 : 32, 1);
  return functions[kind](blocks[(uintptr_t)blocks[4] % 32 ? 5 : 4], atoi(argv[2]));
}
