// CLEAN
#include <stdlib.h>
#include <weavec.h>
volatile int one = 1;
__attribute__((no_sanitize("address"))) static void peek(const volatile char *p) { (void)p[4 + one]; }
int main(void) {
  struct { int first[1], second; } pair = {{0}, 0};
  char *block = calloc(1, 4);
  if (block) peek(block);
  free(block);
  WEAVEC_UNSAFE { return pair.first[one] & 0; }
}
