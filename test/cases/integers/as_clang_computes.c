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

int length_in_a_constant(void) {
  int index = 4;
  void *rows[1] = {(char(*)[index = 1])table};
  return table[index]; // NOT-PROVEN: spatial
}

int length_in_a_folded_block(void) {
  int index = 4;
  if (({
        typedef char row[index = 1];
        0;
      }))
    return 0;
  return table[index]; // NOT-PROVEN: spatial
}

int hint_in_a_constant(void) {
  int index = 4;
  long words[2] = {__builtin_expect((long)table, index = 1), 1};
  return table[index]; // NOT-PROVEN: spatial
}

void scope_before_value(int *to, int index) {
  static int values[4], scopes[4];
  __scoped_atomic_store_n(to, values[index], __ATOMIC_RELAXED,
                          scopes[index]); // CHECKED: spatial
}
