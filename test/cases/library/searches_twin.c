// CLEAN
// ASAN
// A search may be given more than there is, if it stops in time. Null is fine with a length of zero.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void search(const char *text, size_t size, const char *nothing) {
  printf("%d %d ", memcmp(text, "abcdefgh", 4) == 0, memchr(text, 'c', size) != NULL);
  printf("%d %zu %ld ", strncmp(text, "abxdefgh", size) < 0, strnlen(text, 4), strtol(text + 4, NULL, 10));
  printf("%d %zu\n", strncmp(nothing, nothing, size - 100), fwrite(nothing, 1, size - 100, stdout));
}

int main(int argc, char **argv) {
  char *text = malloc(7);
  if (!text)
    return 1;
  memcpy(text, "abcd42,", 7);
  search(text, 99 + argc, argv[argc]);
  free(text);
}
