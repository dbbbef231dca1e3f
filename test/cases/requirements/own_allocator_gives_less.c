// A function whose body is here is not taken to return as many bytes as its argument says.
// FLAGS: -fno-weavec-runtime
#include <stdlib.h>

static void *without_header(size_t total, size_t header) { return malloc(total - header); }

void fill(size_t header) {
  long *words = without_header(16, header);
  if (words)
    words[1] = 1; // NOT-PROVEN: spatial
  free(words);
}
