// What a callee releases, keyed by its result and its arguments.
#include <stdlib.h>
#include <string.h>

static void *resize(void *old, size_t used, size_t size) {
  void *made = malloc(size);
  if (made && old) {
    memcpy(made, old, used);
    free(old);
  }
  return made;
}
void old_after_success(char *p) {
  char *q = resize(p, 4, 8);
  if (!q) return;
  p[0] = 1; // BUG: use-after-free
  free(q);
}
static void *hook(void *block, size_t size) {
  if (size == 0) {
    free(block);
    return NULL;
  }
  return realloc(block, size);
}
void size_zero(char *p) {
  hook(p, 0);
  p[0] = 1; // BUG: use-after-free definite
}
void realloc_to_zero(char *p) {
  if (!realloc(p, 0)) free(p); // BUG: double-free
}
struct list { char *item; struct list *next; };
static int push(struct list **head, char *item) {
  struct list *node = malloc(sizeof *node);
  if (!node) {
    free(item);
    return -1;
  }
  *node = (struct list){item, *head};
  *head = node;
  return 0;
}
void freed_on_failure(struct list **head, char *item) {
  if (push(head, item) < 0) free(item); // BUG: double-free
}
static void finish(char *p, int owns) {
  if (owns) free(p);
}
void by_flag(char *p) {
  finish(p, 1);
  p[0] = 1; // BUG: use-after-free definite
}
static void two(char *a, char *b) {
  free(a);
  b[0] = 1; // GUARDED: temporal:may-alias-released
}
void aliased(char *p) {
  two(p, p); // BUG: use-after-free definite
}
struct vector { int *items; size_t capacity; };
static int grow(struct vector *v) {
  int *bigger = realloc(v->items, 2 * v->capacity * sizeof *bigger);
  if (!bigger) return 0;
  v->items = bigger;
  v->capacity *= 2;
  return 1;
}
int stale_element(struct vector *v) {
  int *first = v->items;
  if (!grow(v)) return 0;
  return *first; // BUG: use-after-free
}
static char *dangling(void) {
  char *p = malloc(4);
  free(p);
  return p;
}
char *exported_dangling(char *p) {
  free(p);
  return p; // BUG: use-after-free possible
}
char returned_dead(void) {
  return dangling()[0]; // BUG: use-after-free
}
struct tree { struct tree *left, *right; };
void prune(struct tree *t) {
  if (!t) return;
  prune(t->left);
  prune(t->left); // BUG: double-free
  free(t);
}
static void destroy(struct list *l) {
  while (l) {
    struct list *next = l->next;
    if (l->item) free(l->item);
    free(l);
    l = next;
  }
}
char *item_after_destroy(struct list *l) {
  destroy(l);
  return l->item; // BUG: use-after-free
}
