// A difference within one object, or one that is cut to an `int`, is an index like any other.
// RUN-INPUT: search
// RUN-INPUT: narrow
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) static void terminate(char *key, const char *line) {
  key[strchr(line, ':') - line] = 0; // TRAP: object
}

__attribute__((noinline)) static void mark(char *key, const char *start, const char *end) {
  int length = end - start;
  key[length] = 0; // TRAP: object
}

int main(int argc, char **argv) {
  char *volatile one = malloc(40), *volatile other = malloc(40);
  char *low = one < other ? one : other, *high = one < other ? other : one;
  volatile size_t jump = high - low;
  char *line = memset(calloc(1, jump + 2), 'a', jump);
  line[jump] = ':';
  if (argc > 1 && argv[1][0] == 's')
    terminate(low, line);
  else
    mark(low, line, line + jump);
}
