// A freed block and an empty one keep an index out of their neighbours, but not out of a successor.
// UNITS: liberties.unit.c
// ALLOW: use-after-free
#include <stdlib.h>

long distance(const void *from, const void *to);

__attribute__((noinline)) int rebased(const char *old, long moved) { return old[moved]; }

__attribute__((noinline)) int stale(const char *old, long index) {
  return old[index]; // TRAP: object
}

__attribute__((noinline)) int empty(const char *none, long index) {
  return none[index]; // TRAP: object
}

static int after_realloc(size_t size, size_t new_size) {
  char *volatile old = calloc(size, 1), *volatile fresh = realloc(old, new_size);
  return rebased(old, distance(old, fresh));
}

int main(int argc, char **argv) {
  int total = after_realloc(60, 64) + after_realloc(64, 128) + after_realloc(1000, 1001) + after_realloc(50000, 50001);
  char *volatile freed = calloc(64, 1), *volatile neighbour = calloc(64, 1), *volatile none = malloc(0);
  if (argc)
    free(freed);
  return total + stale(freed, distance(freed, neighbour)) + empty(none, distance(none, neighbour));
}
