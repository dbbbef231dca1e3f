// The zeroing of a local does not call a `memset` that calls its function.
// CLEAN
// FLAGS: -fno-builtin
// UNITS: in_helper_of_own_memset.unit.c
#include <stddef.h>
#include <stdio.h>

void fill(unsigned char *bytes, int value, size_t size);

void *memset(void *bytes, int value, size_t size) {
  fill(bytes, value, size);
  return bytes;
}

int main(void) {
  char line[40];
  memset(line, '-', sizeof line - 1);
  line[sizeof line - 1] = 0;
  puts(line);
}
