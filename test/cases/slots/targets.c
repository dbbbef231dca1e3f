// An indirect call does what its targets do.
// FLAGS: -fno-weavec-runtime
#include <stdlib.h>

struct hooks { void (*release)(void *); void (*visit)(char *); };
static void (*const destroy)(void *) = free;
static void (*cleanup)(char *);
void (*exported)(void *) = free;

static void drop(char *p) { free(p); }
static void wipe_and_drop(char *p) {
  p[0] = 0;
  free(p);
}
static void show(char *p) { p[0] = 1; }
void choose(int wipe) { cleanup = wipe ? wipe_and_drop : drop; }

char closed(char *p) {
  destroy(p);
  return p[0]; // BUG: use-after-free definite
}
char every_target_releases(char *p) {
  cleanup(p);
  return p[0]; // BUG: use-after-free possible
}
char open_with_a_target(char *p) {
  exported(p); // TRUSTED: temporal:extern-contract
  return p[0]; // BUG: use-after-free possible
}
char open_and_empty(struct hooks *h, char *p) {
  void (*release)(void *) = h->release;
  release(p);  // UNRESOLVED: temporal:callback
  return p[0]; // UNRESOLVED: temporal:callback
}
static void apply(char *p, void (*action)(char *)) { action(p); }
char by_argument(char *p, char *q) {
  apply(q, show);
  q[1] = 0;
  apply(p, drop);
  return p[0]; // BUG: use-after-free possible
}
