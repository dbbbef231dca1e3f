// A pointer to a field or an element is a pointer to its object.
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define container_of(p, T, f) ((T *)((char *)(p) - offsetof(T, f)))
struct inner { char *buf; };
struct outer { long id; struct inner in; char payload[8]; };
void use(const char *text);

static void release_inner(struct outer *o) {
  struct inner *i = &o->in;
  free(i->buf);
}
void through_a_field(struct outer *o) {
  release_inner(o);
  use(o->in.buf); // BUG: use-after-free
}
static void release_payload(char *payload) { free(container_of(payload, struct outer, payload)); }
void container_twice(struct outer *o) {
  release_payload(o->payload);
  release_payload(o->payload); // BUG: double-free definite
}
long member_outlives(struct outer *o) {
  long *id = &o->id;
  free(o);
  return *id; // BUG: use-after-free definite
}
void element(char **table, int i) {
  free(table[i]);
  table[i][0] = 0; // BUG: use-after-free definite
}
char search_result(char *text) {
  char *colon = strchr(text, ':');
  free(text);
  return colon ? colon[1] : 0; // BUG: use-after-free
}
char copied_struct(struct inner a) {
  struct inner b = a;
  free(a.buf);
  return b.buf[0]; // BUG: use-after-free definite
}
static char *cache;
char global_copy(char *p) {
  cache = p;
  free(p);
  return cache[0]; // BUG: use-after-free definite
}
void cursor_after_growth(char *data, size_t used) {
  char *cursor = data + used;
  data = realloc(data, 2 * used + 1);
  if (!data) abort();
  *cursor = 0; // BUG: use-after-free
  free(data);
}
