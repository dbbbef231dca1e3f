// CLEAN
// FLAGS: -Wweavec-leak -Wweavec-allocation-failure
#include <stddef.h>
#include <stdlib.h>

struct link { struct link *next; };
struct node { long id; struct link link; };
static char *cache;

static void push(struct link *head, struct link *l) {
  l->next = head->next;
  head->next = l;
}
void linked_by_a_member(struct link *head) {
  struct node *n = malloc(sizeof *n);
  if (n) push(head, &n->link);
}
struct link *returned_by_a_member(void) {
  struct node *n = malloc(sizeof *n);
  return n ? &n->link : NULL;
}
static void free_node(struct link *l) { free((char *)l - offsetof(struct node, link)); }
void freed_by_a_member(void) {
  struct node *n = malloc(sizeof *n);
  if (n) free_node(&n->link);
}
void cached(void) { cache = malloc(4); }
void in_an_array(void) {
  char *all[4];
  for (int i = 0; i < 4; i++) all[i] = malloc(4);
  for (int i = 0; i < 4; i++) free(all[i]);
}
void exits(void) {
  if (malloc(4)) exit(0);
}
int main(void) { return malloc(4) == NULL; }
