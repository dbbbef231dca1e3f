// A value is what its type makes of the bytes, whatever the prover knows of them.
// FLAGS: -std=gnu23
#include <stdlib.h>
#include <string.h>

size_t read(int, void *, size_t);
static int table[4], wide[128];
static char line[16];

int unsigned_result(void) {
  size_t count = read(-1, line, sizeof line - 1);
  return line[count]; // NOT-PROVEN: spatial
}

int narrow_result(void) {
  return wide[((signed char (*)(void))rand)()]; // NOT-PROVEN: spatial
}

int narrow_constant(void) {
  static const unsigned char eight = 8;
  return table[*(const unsigned _BitInt(3) *)&eight - 6]; // BUG: out-of-bounds definite
}

static int by_flag(bool flag) { return table[flag - 2]; } // NOT-PROVEN: spatial

int passed_flag(int byte) {
  bool flag;
  memset(&flag, byte, 1);
  return flag == 2 ? by_flag(flag) : 0;
}

int always_null(int index) {
  union {
    int *pointer;
    typeof(nullptr) null;
  } either = {table};
  int *pointer = either.null;
  return pointer ? 0 : table[index]; // NOT-PROVEN: spatial
}
