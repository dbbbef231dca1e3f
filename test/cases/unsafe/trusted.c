#include <stdint.h>
#include <weavec.h>
void poke(uintptr_t address) {
  WEAVEC_UNSAFE { *(volatile unsigned *)address = 1; } // TRUSTED: spatial:unsafe // TRUSTED: null:unsafe
}
WEAVEC_UNSAFE int whole(int *p, int i) { return p[i]; } // TRUSTED: spatial:unsafe
int teaches_nothing(int *p) {
  int sum;
  WEAVEC_UNSAFE { sum = *p; }
  return sum + *p; // CHECKED: null
}
void still_wrong(void) {
  int a[2];
  WEAVEC_UNSAFE { a[2] = 0; } // BUG: out-of-bounds definite
}
