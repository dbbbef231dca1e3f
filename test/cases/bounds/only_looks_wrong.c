// CLEAN
// Correct code that resembles a certain bug.
#include <setjmp.h>
#include <stdio.h>
#ifdef __WEAVEC__
#include <weavec.h>
#else
#define WEAVEC_COUNTED_BY(count)
#endif
static int table[4] = {1, 2, 3, 4};

static int from_end(size_t k) { return (table + 4)[-k]; }
static int before_end(size_t k) { return k >= 1 && k <= 4 ? (table + 4)[-k] : 0; }
static int at(int *p, size_t n) { return p[n]; }
static int after(int *p, size_t n) { return p[n + 1]; }
static void through(char *p, unsigned last) {
  for (unsigned i = 0; i < last + 1; i++) p[i] = 0;
}
static int column(int *first, int *limit) {
  int sum = 0;
  for (int *p = first; p < limit; p += 2) sum += *p;
  return sum;
}
static int with_setjmp(void) {
  static const int wide = 0;
  jmp_buf back;
  if (setjmp(back)) return 0;
  int last = 0;
  switch (sizeof(int)) {
  case 8: last = *(table + 7);
  }
  return wide ? *(table + 7) : last;
}
static int real_part(void) {
  _Complex int z = 5;
  int *imaginary = &__imag__ z;
  return imaginary[-1];
}
__attribute__((section("numbers"), used)) int first = 1;
__attribute__((section("numbers"), used)) int second = 2;
static int neighbour(void) {
  int *p = &first;
  return p[1];
}
int excluded_earlier(int kind, int x) {
  int divisor = 0;
  switch (kind) {
  case 2: x++; break;
  case 3: return 1;
  }
  return kind == 3 ? x / divisor : 0;
}
struct entry { int key; };
struct view { int count; int *WEAVEC_COUNTED_BY(count) items; };
static int count_first(struct view *v) {
  static int larger[100];
  v->count = 4;
  v->items = table;
  int last = v->items[3];
  v->count = 100;
  v->items = larger;
  return last;
}

int main(int argc, char **argv) {
  char bytes[2];
  (void)*(struct entry *)0;
  through(bytes, -1);
  printf("%d %d %d %d\n", from_end(argc), before_end(argc), at(table + 2, -1), after(table, -1));
  printf("%d %d %d %d\n", column(table + 1, table + 5), with_setjmp(), real_part(), neighbour());
  printf("%d\n", count_first(&(struct view){0}));
}
