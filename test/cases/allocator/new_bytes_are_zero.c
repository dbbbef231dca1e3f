// Whatever the optimiser makes of the calls, unwritten bytes read as zero.
#include <stdlib.h>

static int after_maybe_writing(int *block, int index, int count) {
  if (!block)
    exit(0);
  if (count > 5)
    block[index] = 7;
  if (block[index]) // NEUTRALISED: zero-init
    __builtin_trap();
  free(block);
  return 0;
}

int main(int count, char **arguments) {
  after_maybe_writing(malloc(16), 1, count);
  after_maybe_writing(aligned_alloc(64, 64), 1, count);
  after_maybe_writing(realloc(NULL, 16), 1, count);
  return after_maybe_writing(realloc(calloc(1, 4), 16), 3, count);
}
