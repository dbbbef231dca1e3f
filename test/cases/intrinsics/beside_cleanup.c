// Where an exception may run a cleanup, CodeGen invokes an intrinsic's function instead of calling it.
// FLAGS: -mavx2 -fexceptions
// RUN-INPUT: 1
// RUN-INPUT: 12
#include <immintrin.h>
#include <setjmp.h>
#include <stdlib.h>

static void done(int *scope) {}

__attribute__((noinline)) void put(int *cells, int index) {
  jmp_buf landing;
  if (setjmp(landing))
    return;
  int scope __attribute__((cleanup(done))) = 0;
  _mm256_maskstore_epi32(cells + index, _mm256_set1_epi32(-1), _mm256_set1_epi32(7)); // TRAP: object
}

int main(int argc, char **argv) {
  int *volatile blocks[2] = {calloc(8, sizeof(int)), calloc(8, sizeof(int))};
  put(blocks[0], atoi(argv[1]));
}
