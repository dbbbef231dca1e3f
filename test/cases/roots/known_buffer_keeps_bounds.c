// A length that is a difference of two other pointers is held to the buffer that every caller passes.
// RUN-INPUT: sixteen-letters.
#include <string.h>

__attribute__((noinline)) static void terminate(char *key, const char *start, const char *end) {
  key[end - start] = 0; // TRAP: index
}

int main(int argc, char **argv) {
  char key[16];
  terminate(key, argv[argc - 1], argv[argc - 1] + strlen(argv[argc - 1]));
  return key[0];
}
