// Clang never evaluates these operands, so no proof may count on their effects.
// FLAGS: -w -fms-extensions
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
// RUN-INPUT: 3
// RUN-INPUT: 4
// RUN-INPUT: 5
// RUN-INPUT: 6
// RUN-INPUT: 7
// RUN-INPUT: 8
#include <stdarg.h>
#include <stdlib.h>
int table[4], word;
volatile int zero;
volatile double real;
static int expected(int i) {
  i &= 1;
  word = __builtin_expect(1, i++);
  return table[i - 1]; // TRAP: index
}
static int lock_free(int i) {
  i &= 1;
  word = __atomic_always_lock_free(4, table + i++);
  return table[i - 1]; // TRAP: index
}
static int listed(int i) {
  i &= 1;
  __sync_fetch_and_add(&word, 1, i++);
  return table[i - 1]; // TRAP: index
}
static int arbitrary(int i) {
  i &= 1;
  (void)__builtin_nondeterministic_value(i++);
  return table[i - 1]; // TRAP: index
}
static int classified(int i) {
  i &= 1;
  word = __builtin_fpclassify(i++, 1, 2, 3, 4, real);
  return table[i - 1]; // TRAP: index
}
static int assumed(int i) {
  i &= 1;
  __assume(i++);
  return table[i - 1]; // TRAP: index
}
static int logged(int i) {
  char buffer[32];
  i &= 1;
  __builtin_os_log_format(buffer, "%d", word, i++);
  return table[i - 1]; // TRAP: index
}
static int start(int i, ...) {
  va_list list;
  i &= 1;
  va_start(list, i++);
  va_end(list);
  return table[i - 1]; // TRAP: index
}
__attribute__((ms_abi)) static int start_for_windows(int i, ...) {
  __builtin_ms_va_list list;
  i &= 1;
  __builtin_ms_va_start(list, i++);
  __builtin_ms_va_end(list);
  return table[i - 1]; // TRAP: index
}
static int started(int i) { return start(i); }
static int started_for_windows(int i) { return start_for_windows(i); }
int main(int argc, char **argv) {
  int (*const functions[])(int) = {
      expected, lock_free, listed, arbitrary, classified, assumed, logged, started, started_for_windows};
  return functions[atoi(argv[1])](zero);
}
