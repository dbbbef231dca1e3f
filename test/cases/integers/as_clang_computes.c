// Where CodeGen gives another value than the source suggests, nothing is proven from the source's.
// FLAGS: -Wno-error=invalid-gnu-asm-cast -Wno-invalid-gnu-asm-cast
// ALLOW: out-of-bounds
#include <string.h>

int table[4];

int atomic_flag(void) {
  _Atomic _Bool flag = 0;
  return table[--flag]; // NOT-PROVEN: spatial
}

int atomic_shift(void) {
  _Atomic signed char small = -1;
  return table[(small >>= 7u) + 1]; // NOT-PROVEN: spatial
}

int cast_output(void) {
  int index = 0;
  __asm__("mov $4, %0" : "=r"((unsigned)index));
  return table[index]; // NOT-PROVEN: spatial
}

int written_constant(void) {
  const int one = 1;
  *(int *)&one = 9;
  return table[one - 9]; // NOT-PROVEN: spatial
}

int zeroed_afterwards(void) {
  struct {
    char *start;
    char text[8];
  } own = {.start = strcpy(own.text, "abcd")};
  return table[4 - strlen(own.text)]; // NOT-PROVEN: spatial
}

__attribute__((pure)) static int at(long index) { return table[index]; } // NOT-PROVEN: spatial

size_t called_for_a_size(char *bytes) { return at(1) + __builtin_dynamic_object_size(bytes + at(4), 0); }
