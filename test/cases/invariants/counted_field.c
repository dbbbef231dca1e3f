// FLAGS: -fno-weavec-runtime
#include <stdlib.h>
struct vector { int *items; size_t length, capacity; };
static int grow(struct vector *v, unsigned capacity) {
  int *items = realloc(v->items, capacity * sizeof *items);
  if (!items) return 0;
  v->items = items;
  v->capacity = capacity;
  return 1;
}
void clear(struct vector *v) { for (size_t i = 0; i < v->capacity; i++) v->items[i] = 0; } // PROVEN: spatial
int at(struct vector *v, size_t i) { return v->items[i]; } // TRAP: index
struct string { char *bytes; int length; };
void assign(struct string *s, int length) { s->length = length; s->bytes = malloc(length + 1); }
int terminator(struct string *s) { return s->length >= 0 ? s->bytes[s->length] : 0; } // PROVEN: spatial
int main(int argc, char **argv) {
  struct vector v = {0};
  if (!grow(&v, 4)) return 0;
  v.length = 1;
  clear(&v);
  return at(&v, 3) + at(&v, 3 + argc);
}
