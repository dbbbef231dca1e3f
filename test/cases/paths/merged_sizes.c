// An allocator that asks again for another size promises its callers neither.
// CLEAN
#include <stdlib.h>
#include <string.h>

void complain(const char *);

void *allocate(size_t size) {
  void *block = malloc(size);
  if (block == NULL && size == 0) block = malloc(1);
  if (block == NULL) complain("out of memory");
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

char *first_of_page(void) {
  char *bytes = allocate(4096);
  if (bytes == NULL) return NULL;
  return memset(bytes, 1, 4096);
}
