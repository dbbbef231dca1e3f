// An entry pointer is kept across a rehash.
#include <stdio.h>
#include <stdlib.h>

struct entry {
  int key, hits;
};

struct map {
  struct entry *e;
  int n, cap;
};

static struct entry *add(struct map *m, int key) {
  if (m->n == m->cap) {
    struct entry *e = calloc(m->cap * 2 + 2, sizeof *e);
    if (!e) abort();
    for (int i = 0; i < m->n; i++) e[i] = m->e[i];
    free(m->e);
    m->e = e;
    m->cap = m->cap * 2 + 2;
  }
  m->e[m->n].key = key;
  return &m->e[m->n++];
}

int main(void) {
  struct map m = {0};
  struct entry *first = add(&m, 1);
  for (int i = 2; i < 5; i++) add(&m, i);
#ifndef BUG
  first = m.e;
#endif
  first->hits++; // FAULT
  printf("%d\n", m.e[0].hits);
  free(m.e);
}
