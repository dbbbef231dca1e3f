#include <weavec.h>
int proven(unsigned char c) { WEAVEC_ASSUME(c < 256); return c; } // PROVEN: assertion
int checked(int i) {
  int b[4] = {0};
  WEAVEC_ASSUME(i >= 0 && i < 4); // CHECKED: assertion
  return b[i]; // PROVEN: spatial
}
int contradicted(void) {
  char b[4] = {0};
  int i = 10;
  WEAVEC_ASSUME(i < 4); // BUG: contradicted-assumption definite
  return b[i];
}
