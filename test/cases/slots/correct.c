// CLEAN
#include <stdlib.h>

struct handler { void (*run)(char *); };
static void drop(char *p) { free(p); }
static void show(char *p) { p[0] = 1; }
const struct handler handlers[] = {{drop}, {show}};
static void (*current)(char *) = drop;

char one_of_several(const struct handler *h, char *p) {
  h->run(p);
  return p[0]; // GUARDED: temporal:may-released
}
char the_value_just_stored(char *p) {
  current = show;
  current(p);
  return p[0];
}
static void apply(char *p, void (*action)(char *)) { action(p); }
void by_argument(char *p) {
  apply(p, show);
  apply(p, drop);
}
