// A match reaches back before the start of the output.
#include <stdio.h>
#include <stdlib.h>

static volatile int distance = 40;

struct out {
  unsigned char *base;
  size_t pos;
};

static void match(struct out *o, size_t dist, size_t len) {
#ifndef BUG
  if (dist > o->pos) return;
#endif
  unsigned char *to = o->base + o->pos, *from = to - dist;
  while (len--) *to++ = *from++; // FAULT
  o->pos = to - o->base;
}

int main(void) {
  unsigned char *other = calloc(64, 1);
  struct out o = {calloc(64, 1), 4};
  if (!o.base || !other) return 1;
  match(&o, distance, 3);
  printf("%zu %d\n", o.pos, o.base[4] + other[0]);
}
