// The old pointer has the new size, also if the two are compared as numbers.
// CLEAN
// FLAGS: -w
#include <stdint.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  char *bytes = realloc(realloc(malloc(1000), 1001), 1002);
  uintptr_t old = (uintptr_t)bytes;
  char *grown = realloc(bytes, 1010);
  if ((uintptr_t)grown == old)
    bytes[1008 + argc] = 1;
}
