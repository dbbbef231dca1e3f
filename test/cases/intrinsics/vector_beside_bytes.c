// An aligned vector that starts before its block vouches for no byte, and says nothing of their object.
// FLAGS: -mavx2
// RUN-INPUT:
// RUN-INPUT: before
#include <immintrin.h>
#include <stdint.h>
#include <stdlib.h>

__attribute__((noinline)) int store_before(char *aligned) {
  int sum = _mm256_movemask_epi8(_mm256_load_si256((__m256i *)aligned));
  sum += aligned[16];
  aligned[12] = sum; // TRAP: object
  return sum;
}

__attribute__((noinline)) int scan(char *bytes, long count) {
  char *aligned = bytes - ((uintptr_t)bytes & 31);
  int sum = _mm256_movemask_epi8(_mm256_load_si256((__m256i *)aligned)) >> 16;
  sum += aligned[32];
  for (long index = 0; index < count; index++)
    sum += _mm256_movemask_epi8(_mm256_load_si256((__m256i *)aligned + index));
  return sum;
}

__attribute__((noinline)) int byte_at(char *aligned, long index) { return aligned[index]; }

__attribute__((noinline)) int hand_on(char *bytes, long index) {
  char *aligned = bytes - ((uintptr_t)bytes & 31);
  int sum = _mm256_movemask_epi8(_mm256_load_si256((__m256i *)aligned));
  return sum + byte_at(aligned, index);
}

__attribute__((noinline)) int by_builtin(char *bytes, long index) { return __builtin_align_down(bytes, 32)[index]; }

static char *misaligned(size_t size) {
  char *volatile block;
  for (int round = 0; round < 9 || (uintptr_t)block % 32 != 16; round++)
    block = calloc(size, 1);
  return block;
}

int main(int argc, char **argv) {
  if (argc > 1)
    return store_before((char *)((uintptr_t)misaligned(36) & -32));
  scan(misaligned(40), argc + 1);
  hand_on(misaligned(40), argc + 35);
  by_builtin(misaligned(40), argc + 35);
  scan(misaligned(72), argc + 2);
}
