// CLEAN
// FLAGS: -std=gnu2y -Wno-unused-value
// Ways to change a number, or to reach a function, that are easy to overlook.
#include <stdarg.h>
static int table[4];

static int chosen(int i) { return table[i]; } // CHECKED: spatial
int by_constant_test(int i) { return chosen(1) + (sizeof i == 4 ? chosen : 0)(i); }
int after_label(int k) {
  int n = 0, *p = ({ goto last; last: &n; });
  *p = k;
  return table[n]; // CHECKED: spatial
}
int minus_null(int k) {
  int n = 0;
  *(int *)((char *)&n - (char *)0) = k;
  return table[n]; // CHECKED: spatial
}
int in_typeof(int n, unsigned i) {
  int rows[8][n];
  i &= 3;
  typeof(rows[i++]) row;
  return table[i]; // CHECKED: spatial
}
int in_countof(int n, unsigned i) {
  int rows[8][n];
  i &= 3;
  _Countof(rows[i++]);
  return table[i]; // CHECKED: spatial
}
int in_va_arg(va_list list, unsigned i) {
  i &= 3;
  va_arg(list, int (*)[++i]);
  return table[i]; // CHECKED: spatial
}
int in_literal(void *p, unsigned i) {
  i &= 3;
  (int (*)[++i]){p};
  return table[i]; // CHECKED: spatial
}
int in_result_type(unsigned i) {
  i &= 3;
  int (*(*get)(void))[++i];
  return table[i]; // CHECKED: spatial
}
int one_length_for_two(unsigned i) {
  i = (i & 3) + 2;
  typeof(int[i--]) a, b;
  return table[i]; // CHECKED: spatial
}
int same_largest_value(long x) {
  unsigned _BitInt(31) low = x;
  int i = x;
  return i < 4 ? table[i] : low; // CHECKED: spatial
}
int boolean_enumeration(unsigned k) {
  enum truth : bool { NO, YES } two = (enum truth)2;
  return table[two + (k & 3)]; // CHECKED: spatial
}
int past_imaginary_part(void) {
  _Complex int z = 0;
  int *p = &__imag__ z;
  return p[1]; // BUG: out-of-bounds definite
}
typedef float lanes __attribute__((ext_vector_type(4)));
void lane_by_arrow(lanes *p) { p->y = 1; } // CHECKED: null
