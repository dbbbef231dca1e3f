// The optimiser makes this call a `malloc`, which the file never declares to it.
#include <stdlib.h>

int main(int count, char **arguments) {
  int *block = realloc(NULL, 16);
  if (!block)
    return 0;
  if (count > 5)
    block[1] = 7;
  if (block[1]) // NEUTRALISED: zero-init
    __builtin_trap();
  free(block);
}
