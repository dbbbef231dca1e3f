#include <stdlib.h>
struct node { struct node *next; int v; };
void complain(void);
static void die(void) { exit(1); }
int may_not_return(struct node *n) {
  if (!n) complain();
  return n->v; // CHECKED: null
}
int never_returns(struct node *n) {
  if (!n) die();
  return n->v; // PROVEN: null
}
int out_of_memory(void) {
  int *p = malloc(4);
  if (p) return *p;
  return *p; // BUG: null-dereference possible // CHECKED: null
}
void crash_on_purpose(void) { *(volatile int *)0 = 0; } // CHECKED: null
size_t old_offsetof(void) { return (size_t) & ((struct node *)0)->v; }
int dead_arm(void) {
  int *p = 0;
  return sizeof(int) == 3 ? *p : 0;
}
int second(struct node *n) {
  int v = n->v; // CHECKED: null
  return v + !n->next; // PROVEN: null
}
