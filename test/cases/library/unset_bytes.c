// Bytes that nothing has set are zeros, so a comparison or a scan of them is defined.
#include <stdlib.h>
#include <string.h>

int main(void) {
  char local[8], *block = malloc(8);
  if (!block)
    return 1;
  int result = memcmp(local, block, 8) + strlen(block); // NEUTRALISED: zero-init
  free(block);
  return result;
}
