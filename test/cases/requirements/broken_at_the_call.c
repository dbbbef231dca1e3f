#include <stddef.h>
#include <string.h>
struct big { long a, b, c; };
struct tail { int n; int items[]; };
static void put7(char *b) { b[7] = 0; }
static void zero(int *p, int n) { for (int i = 0; i < n; i++) p[i] = 0; }
static void zero_through(int *p, int n) { for (int i = 0; i <= n; i++) p[i] = 0; }
static void set(int *p, int i) { p[i] = 1; }
static void cast(void *v) { struct big *b = v; b->c = 0; }
static void third(struct tail *t) { t->items[2] = 0; }
static void walk(char *p, char *end) { for (; p < end; p++) *p = 0; }
static void wipe(void *p, size_t n) { memset(p, 0, n); }
static void forward(char *b) { put7(b + 1); }
static int use(int *p) { return *p; }
void calls(void) {
  char small[4], eight[8];
  int four[4];
  long one;
  struct tail tail;
  put7(small); // BUG: out-of-bounds definite
  put7(eight);
  forward(eight); // BUG: out-of-bounds definite
  zero(four, 5); // BUG: out-of-bounds definite
  zero(four, 4);
  zero_through(four, 4); // BUG: out-of-bounds definite
  set(four, 4); // BUG: out-of-bounds definite
  cast(&one); // BUG: out-of-bounds definite
  third(&tail); // BUG: out-of-bounds definite
  walk(small, small + 5); // BUG: out-of-bounds definite
  wipe(small, 5); // BUG: out-of-bounds definite
  use(NULL); // BUG: null-dereference definite
}
