// Releases that are easy to miss. None is proven away, and each is stopped when it runs.
// FLAGS: -Wno-error=weavec
// UNITS: never_proven.unit.c
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
// RUN-INPUT: 3
// RUN-INPUT: 4
// RUN-INPUT: 5
// RUN-INPUT: 6
// RUN-INPUT: 7
#include <stdlib.h>

struct node { struct node *next; int key; };
struct box { int *value; };
void free_box(struct box box);
void free_elsewhere(void *p);
static int *table[4];

static void *make(void) {
  void *p = calloc(1, sizeof(struct node));
  if (!p) abort();
  return p;
}
static int early_exit(int *p, int n) {
  for (int i = 0; i < n; i++)
    if (i == 2) {
      free(p);
      break;
    }
  int read = *p; // BUG: use-after-free // NOT-PROVEN: temporal // TRAP: live|object
  return read;
}
static void unlink_key(struct node **link, int key) {
  while (*link && (*link)->key != key) link = &(*link)->next;
  struct node *found = *link;
  if (!found) return;
  *link = found->next;
  free(found);
}
static int unlinked(struct node *n) {
  struct node *head = n;
  unlink_key(&head, 0);
  int read = n->key; // BUG: use-after-free // NOT-PROVEN: temporal // TRAP: live|object
  return read;
}
static void release(int **p) { free(*p); }
static int cleaned_up(int *p) {
  { __attribute__((cleanup(release))) int *owner = p; }
  int read = *p; // BUG: use-after-free // NOT-PROVEN: temporal // TRAP: live|object
  return read;
}
static int through_an_alias(struct box *a, struct box *b) {
  int *value = a->value;
  free(b->value);
  int read = *value; // NOT-PROVEN: temporal // TRAP: live|object
  return read;
}
static void put(int slot, int *p) {
  free(table[slot]);
  table[slot] = p;
}
static int old_value(int *p, int slot) {
  table[1] = p;
  put(slot, NULL);
  int read = *p; // NOT-PROVEN: temporal // TRAP: live|object
  return read;
}
static int stored_by_a_callee(int *p, int slot) {
  put(slot, p);
  free(p);
  int read = *table[1]; // NOT-PROVEN: temporal // TRAP: live|object
  return read;
}
static int by_value(int *p) {
  free_box((struct box){p});
  int read = *p; // BUG: use-after-free // NOT-PROVEN: temporal // TRAP: live|object
  return read;
}
static int parameter(int *p) {
  return *p; // TRAP: live|object
}

int main(int argc, char **argv) {
  struct box box = {make()};
  switch (atoi(argv[1])) {
  case 0: return early_exit(box.value, argc + 2);
  case 1: return unlinked(make());
  case 2: return cleaned_up(box.value);
  case 3: return through_an_alias(&box, &box);
  case 4: return old_value(box.value, argc - 1);
  case 5: return stored_by_a_callee(box.value, argc - 1);
  case 6: return by_value(box.value);
  default: free_elsewhere(box.value); return parameter(box.value); // BUG: use-after-free
  }
}
