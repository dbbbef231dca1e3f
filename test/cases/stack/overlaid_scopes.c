// Large locals of separate blocks share their slots, so deep recursion fits as it does with Clang.
// CLEAN
// FLAGS: -O2
#include "opaque.h"

#define STEP(number, size)                                                                                   \
  case number: {                                                                                             \
    char bytes[size];                                                                                        \
    read_bytes(launder(bytes), sizeof bytes);                                                                \
    break;                                                                                                   \
  }

__attribute__((noinline)) static size_t recurse(size_t depth) {
  for (size_t step = 0; step < opaque(8); step++) {
    switch (step) {
      STEP(0, 1000) STEP(1, 601) STEP(2, 999) STEP(3, 700) STEP(4, 1000) STEP(5, 803) STEP(6, 990) STEP(7, 900)
    }
  }
  return depth ? opaque(recurse(depth - 1)) + 1 : 0;
}

int main(void) {
  size_t depth = recurse(5000);
  probe_stack();
  return depth != 5000;
}
