#include <stddef.h>

void fill(unsigned char *bytes, int value, size_t size) {
  volatile unsigned char pattern[300];
  for (size_t at = 0; at < sizeof pattern; at++)
    pattern[at] = value;
  for (size_t at = 0; at < size; at++)
    bytes[at] = pattern[at % sizeof pattern];
}
