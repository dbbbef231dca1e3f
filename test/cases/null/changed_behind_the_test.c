#include <signal.h>
struct box { int *p; };
void unknown(void);
int after_call(struct box *b) {
  if (!b->p) return 0;
  unknown();
  return *b->p; // CHECKED: null
}
int after_store(struct box *b, long *other) {
  if (!b->p) return 0;
  *other = 0;
  return *b->p; // CHECKED: null
}
static char *buffer;
static void handler(int number) { buffer = 0; }
void racing(void) {
  signal(SIGINT, handler);
  if (buffer)
    buffer[0] = 1; // CHECKED: null
}
