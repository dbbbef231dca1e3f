// The ownership attributes of Clang's own analyser.
#include <stdlib.h>

char *pool_get(void) __attribute__((ownership_returns(pool)));
void pool_put(char *p) __attribute__((ownership_takes(pool, 1)));
void pool_hold(char *p) __attribute__((ownership_holds(pool, 1)));
char *checked_malloc(size_t size) __attribute__((ownership_returns(malloc)));

char taken(void) {
  char *p = pool_get();
  pool_hold(p);
  p[0] = 1;
  pool_put(p);
  return p[0]; // BUG: use-after-free definite
}
void other_family(void) {
  free(checked_malloc(4));
  free(pool_get()); // BUG: mismatched-release definite
}
