// libc's allocator rounds a block up, and says so.
// FLAGS: -fno-weavec-runtime
// CLEAN
#include <malloc.h>

int main(int argc, char **argv) {
  volatile char *block = malloc(argc);
  if (block)
    block[malloc_usable_size((void *)block) - 1] = 1;
  free((void *)block);
}
