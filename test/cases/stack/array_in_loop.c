// Arrays whose length changes from one iteration to the next leave no marks on each other.
// CLEAN
#include "opaque.h"

int main(void) {
  for (size_t round = 0; round < 400; round++) {
    char bytes[1 + round * 37 % 600];
    read_bytes(launder(bytes), sizeof bytes);
    if (round % 3)
      continue;
    _Alignas(32) long more[1 + round % 7];
    read_bytes(launder(more), sizeof more);
  }
  probe_stack();
}
