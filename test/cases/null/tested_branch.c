#include <stddef.h>
struct node { struct node *next; int v; };
int on_the_null_edge(struct node *n) {
  if (n == NULL) return n->v; // BUG: null-dereference definite
  return n->v; // PROVEN: null
}
int assigned(void) {
  int *p = NULL;
  return p[2]; // BUG: null-dereference definite
}
int negated(struct node *n) {
  if (!(n && n->next)) return 0;
  return n->next->v; // PROVEN: null
}
int hinted(struct node *n) {
  if (__builtin_expect(!!(n == 0), 0)) return 0;
  return n->v; // PROVEN: null
}
void called(void (*f)(void)) {
  if (!f) f(); // BUG: null-dereference definite
}
