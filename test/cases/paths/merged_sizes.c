// An allocator that asks again for another size promises its callers neither.
// CLEAN
#include <stdio.h>
#include <stdlib.h>

void *allocate(size_t size) {
  void *block = malloc(size);
  if (!block && size == 0) block = malloc(1);
  if (!block) puts("out of memory");
  return block;
}

char *quoted(size_t length) {
  char *text = allocate(length + 3);
  if (text) text[1] = text[length + 1] = '"';
  return text;
}

char *page(void) {
  char *bytes = allocate(4096);
  if (bytes) bytes[4095] = 1;
  return bytes;
}
