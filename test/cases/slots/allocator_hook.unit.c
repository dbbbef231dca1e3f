#include <stdlib.h>

struct state { void *(*resize)(void *, size_t); };

static void *standard(void *block, size_t size) {
  if (size > 0) return realloc(block, size);
  free(block);
  return NULL;
}
void state_init(struct state *s, void *(*resize)(void *, size_t)) { s->resize = resize; }
void state_init_standard(struct state *s) { state_init(s, standard); }
void *state_resize(struct state *s, void *block, size_t size) { return s->resize(block, size); }
