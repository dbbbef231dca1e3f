// Zeroing does not call the program's `memset` after LLVM has merged a store into it either.
// CLEAN
#include "../stack/opaque.h"

void *memset(void *to, int byte, size_t count) {
  struct { long used; char bytes[400]; } pattern;
  pattern.used = 0;
  pattern.bytes[0] = byte;
  launder(pattern.bytes);
  for (volatile char *at = to; count--;)
    *at++ = pattern.bytes[0];
  return to;
}

void *(*volatile fill)(void *, int, size_t) = memset;

int main(void) {
  char bytes[50];
  fill(bytes, 3, sizeof bytes);
  return bytes[49] != 3;
}
