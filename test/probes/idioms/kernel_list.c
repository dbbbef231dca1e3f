// Correct: a list's head is treated as an entry that is never read.
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

struct head {
  struct head *next, *prev;
};

struct item {
  char pad[100];
  int v;
  struct head link;
};

#define entry(p) ((struct item *)((char *)(p) - offsetof(struct item, link)))

int main(void) {
  struct head h = {&h, &h};
  int s = 0;
  for (int i = 0; i < 4; i++) {
    struct item *n = malloc(sizeof *n);
    if (!n) abort();
    n->v = i;
    n->link = (struct head){&h, h.prev};
    h.prev->next = &n->link;
    h.prev = &n->link;
  }
  for (struct item *p = entry(h.next), *n = entry(p->link.next); &p->link != &h;
       p = n, n = entry(n->link.next)) {
    s += p->v;
    p->link.prev->next = p->link.next;
    p->link.next->prev = p->link.prev;
    free(p);
  }
  printf("%d %d\n", s, h.next == &h);
}
