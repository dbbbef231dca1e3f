// Programs such as Redis use every byte that `malloc_usable_size` reports.
// CLEAN
#include <malloc.h>
#include <stdlib.h>

int main(void) {
  for (size_t size = 1; size < 1 << 20; size = size * 3 + 1) {
    char *block = malloc(size);
    if (!block)
      return 1;
    size_t usable = malloc_usable_size(block);
    for (size_t index = 0; index < usable; index++)
      block[index] = 1;
    free(block);
  }
}
