// A pool that marks its blocks gets overflows and stale pointers stopped.
// RUN-INPUT: overflow
// RUN-INPUT: stale
#include <stdlib.h>
#include <weavec.h>

static char *arena;
static size_t used;

__attribute__((noinline)) static char *take(size_t size) {
  char *block = arena + used;
  used += (size + 15) / 8 * 8;
  WEAVEC_MARK_LIVE(block, size);
  return block;
}

int main(int count, char **arguments) {
  if (!(arena = malloc(1 << 20)))
    return 1;
  WEAVEC_MARK_DEAD(arena, 1 << 20);
  char *first = take(5), *second = take(1000);
  first[4] = second[999] = 1;
  if (arguments[1][0] == 'o')
    return first[3 + count]; // TRAP: object
  WEAVEC_MARK_DEAD(second, 1000);
  return second[999]; // TRAP: object
}
