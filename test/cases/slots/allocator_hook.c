// An allocator that reaches its callers through a parameter and a field, in another unit.
// UNITS: allocator_hook.unit.c
#include <stddef.h>

struct state;
void *state_resize(struct state *s, void *block, size_t size);

char used(struct state *s, char *p) {
  state_resize(s, p, 0);
  return p[0]; // BUG: use-after-free
}
void twice(struct state *s, char *p) {
  state_resize(s, p, 0);
  state_resize(s, p, 0); // BUG: double-free
}
