// Marks go away with their memory, however it is released.
// CLEAN
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <weavec.h>

int main(void) {
  for (int round = 0; round < 3000; round++) {
    size_t size = round % 2 ? 4096 : 65536;
    char *block = malloc(size);
    char *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!block || mapping == MAP_FAILED)
      abort();
    memset(block, 1, size);
    memset(mapping, 1, size);
    WEAVEC_MARK_DEAD(block, size);
    WEAVEC_MARK_DEAD(mapping, size);
    free(block);
    munmap(mapping, size);
  }
}
