// CLEAN
#include <stdint.h>
#include <stdlib.h>

struct frame { struct frame *previous; };
struct parser { struct frame *frame; int *scratch; };
struct table { struct table **buckets; };
struct pair { int a, b; };
void parse(struct parser *p);

static void open_frame(struct parser *p, struct frame *f) {
  f->previous = p->frame;
  p->frame = f;
}
static void close_frame(struct parser *p) { p->frame = p->frame->previous; }
void linked_and_unlinked(struct parser *p) {
  struct frame f;
  open_frame(p, &f);
  close_frame(p);
}
void lent_to_callees(struct parser *p) {
  int scratch = 0;
  p->scratch = &scratch;
  parse(p);
}
void holder_dies_first(void) {
  struct table t = {malloc(sizeof *t.buckets)};
  if (!t.buckets) return;
  t.buckets[0] = &t;
  free(t.buckets);
}
struct pair by_value(void) {
  struct pair p = {1, 2};
  return p;
}
uintptr_t stack_depth(void) {
  char marker;
  return (uintptr_t)&marker;
}
int *lasting(void) {
  static int x;
  return &x;
}
int declared_before_the_cases(int n) {
  int sum = 0;
  while (n--) switch (n) {
      int x, *p;
    default:
      p = &x;
      *p = n;
      sum += *p;
    }
  return sum;
}
