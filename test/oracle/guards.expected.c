// guards.c with its guards and checks written out.
#include "shared.h"

// The file and the site word, which the comparison leaves out.
#define SITE "", 0
#define GUARD(p) __weavec_guard(p, sizeof *(p), SITE)

int load(int *p) {
  GUARD(p);
  return *p;
}
int chain(struct node *n) {
  GUARD(&n->next);
  int *value = &n->next->value;
  GUARD(value);
  return *value;
}
char subscript(char *p, long i) {
  __weavec_chk_nonnull(p, SITE);
  p += i;
  GUARD(p);
  return *p;
}
void store_and_advance(char *p) {
  GUARD(p);
  *p++ = 1;
}
void struct_copy(struct node *to, struct node *from) {
  GUARD(to);
  GUARD(from);
  *to = *from;
}
int global_index(int i) {
  __weavec_chk_index(i, 8, SITE);
  return table[i];
}
void release(void *p) {
  __weavec_release(p, SITE);
  free(p);
}
void fill(char *p, size_t n) {
  __weavec_chk_nonnull_n(p, n, SITE);
  __weavec_guard(p, n, SITE);
  memset(p, 0, n);
}
