// A function may take what it can reach to be live, unless some caller breaks that.
// FLAGS: -fno-weavec-runtime
#include <stdlib.h>

static char *cache, *log_text, *sound;
struct pair { char *a, *b; };

static void remember(char *p) { cache = p; }
static char peek(void) {
  return cache[0]; // UNRESOLVED: temporal:dangling-escape
}
char stale(char *p) {
  remember(p);
  free(p);
  return peek(); // BUG: use-after-free
}
static void at_end(void) {
  log_text[0] = 0; // UNRESOLVED: temporal:dangling-escape
}
void quit(void) {
  atexit(at_end);
  free(log_text);
  exit(0); // BUG: use-after-free possible
}
static char listen(void) {
  return sound[0]; // PROVEN: temporal
}
char replaced(char *next) {
  free(sound);
  sound = next;
  return listen();
}
static void release_pair(struct pair *p) {
  char *a = p->a, *b = p->b;
  free(a);
  free(b); // UNRESOLVED: temporal:second-owner
}
void one_object_twice(struct pair *p, char *text) {
  p->a = p->b = text;
  release_pair(p); // BUG: double-free
}
