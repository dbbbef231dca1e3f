// A library function that is called through a pointer keeps its contract.
#include <stdlib.h>
#include <string.h>

static void *copy_nothing(void *to, const void *from, size_t size) { return to; }
void *(*copiers[])(void *, const void *, size_t) = {copy_nothing, memcpy};
size_t (*measure)(const char *) = strlen;

int main(int argc, char **argv) {
  char *text = malloc(4);
  if (!text || copiers[1] != memcpy)
    return 1;
  copiers[argc - 1](text, "abcdefgh", 8);
  copiers[argc](text, "abcde", 5); // TRAP: len|object
  int length = measure(text);      // TRAP: len|object
  free(text);
  return length;
}
