// Zeroing that may not call `memset` still reaches every byte, at any size.
// CLEAN
// FLAGS: -fno-builtin
#include "../stack/opaque.h"

static size_t count_set(char *bytes, size_t size) {
  size_t count = 0;
  for (size_t index = 0; index < size; index++) {
    count += bytes[index] != 0;
    bytes[index] = 1;
  }
  return count;
}

#define ZEROED(size)                                                                                         \
  __attribute__((noinline)) static size_t zeroed_##size(void) {                                              \
    char bytes[size] = {0};                                                                                  \
    return count_set(launder(bytes), size);                                                                  \
  }
ZEROED(127)
ZEROED(128)
ZEROED(1048576)
ZEROED(2000001)

__attribute__((noinline)) static size_t varying(size_t size) {
  char bytes[size];
  __builtin_memset(bytes, 0, size);
  return count_set(launder(bytes), size);
}

int main(void) {
  size_t count = 0;
  for (int round = 0; round < 2; round++) {
    count += zeroed_127() + zeroed_128() + zeroed_1048576() + zeroed_2000001();
    for (size_t size = 1; size < 400; size++)
      count += varying(opaque(size));
  }
  return count != 0;
}
