// Comparisons and searches that run into bytes that are not theirs.
#include <stdlib.h>
#include <string.h>

volatile long sink;

long search(const char *text, size_t size) {
  sink = memcmp(text, "abcdefgh", size);     // TRAP: object
  sink = memchr(text, 'z', size) != NULL;    // TRAP: object
  sink = strncmp(text, "abcdefgh", size);    // TRAP: object
  sink = strcspn(text, "xyz");               // TRAP: object
  return strstr(text, "cde") != NULL;        // TRAP: object
}

int main(int argc, char **argv) {
  char *text = malloc(4);
  if (!text)
    return 1;
  memcpy(text, "abcd", 4);
  sink = search(text, 5 + argc);
  free(text);
}
