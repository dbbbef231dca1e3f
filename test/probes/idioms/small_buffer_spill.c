// Correct: a buffer starts on the stack and spills to the heap.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct buf {
  char *p;
  size_t n, cap;
  char small[8];
};

static void add(struct buf *b, char c) {
  if (b->n == b->cap) {
    char *q = b->p == b->small ? malloc(b->cap * 2) : realloc(b->p, b->cap * 2);
    if (!q) abort();
    if (b->cap == sizeof b->small) memcpy(q, b->small, b->n);
    b->p = q;
    b->cap *= 2;
  }
  b->p[b->n++] = c;
}

static char *build(int n) {
  struct buf b;
  b.p = b.small;
  b.n = 0;
  b.cap = 8;
  while (n--) add(&b, 'x');
  add(&b, 0);
  return b.cap > 8 ? b.p : strdup(b.p);
}

int main(int argc, char **argv) {
  for (int n = argc; n < 40; n += 9) {
    char *s = build(n);
    if (s) puts(s);
    free(s);
  }
}
