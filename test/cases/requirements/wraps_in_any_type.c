// A requirement asks nothing of an argument for which the callee's arithmetic wraps.
// FLAGS: -fno-weavec-runtime -fwrapv
// CLEAN
#include <stdlib.h>
#include <string.h>
typedef unsigned _BitInt(3) Slot;
struct record {
  int key, value;
  char text[90];
};
static int quarter(const char *p, unsigned n) { return p[n * 0x40000000u]; }
static int page(const char *p, int n) { return p[n * 65536]; }
static int ahead(const int *p, Slot n) { return p[n + (Slot)3]; }
static int passed_on(const int *p, Slot n) { return ahead(p, n + (Slot)1); }
static int fixed(const int *p) { return ahead(p, 6); }
static int byte(const int *p, unsigned _BitInt(8) n) { return p[n + (unsigned _BitInt(8))3]; }
static int as_signed(const int *p, unsigned char n) { return p[(signed char)n]; }
static void clear(char *p, unsigned n) { memset(p, 0, n * 0x10000u); }
static int around(const int *p, Slot n) {
  int sum = 0;
  for (Slot i = 0; i < n; i++)
    sum += p[i + (Slot)3];
  return sum;
}
static int keys(const struct record *p, const struct record *end) {
  int sum = 0;
  for (; p < end; p++)
    sum += p->key;
  return sum;
}
static int keys_through(const struct record *p, const struct record *last) {
  int sum = 0;
  for (; p <= last; p++)
    sum += p->key;
  return sum;
}
volatile int zero;
int main(void) {
  int a[2] = {0}, all[8] = {0};
  char text[2] = {0};
  struct record *head = calloc(1, sizeof(int));
  if (!head)
    return 1;
  struct record *end = (struct record *)((char *)head + 48);
  clear(text, 0x10000 + zero);
  int sum = quarter(text, 4) + quarter(text, 4 + zero) + page(text, 65536) + page(text, 65536 + zero);
  sum += ahead(a, 6) + ahead(a, 6 + zero) + passed_on(a, 5 + zero) + fixed(a) + byte(a, 254 + zero);
  sum += as_signed(a + 1, 255 + zero) + around(all, 7 + zero) + keys(head, end) + keys_through(head, end);
  free(head);
  return sum;
}
