// CLEAN
// FLAGS: -Wweavec-leak
#include <stdlib.h>
#include <weavec.h>

struct object { int WEAVEC_REFCOUNT references; int value; };
void close_handle(struct object *o) { free(o); }
struct object *WEAVEC_OWNED_BY(close_handle) open_handle(void) {
  struct object *o = calloc(1, sizeof *o);
  if (o) o->references = 1;
  return o;
}
void retain(struct object *WEAVEC_RETAINS o) { o->references++; }
void release(struct object *WEAVEC_RELEASES o) {
  if (--o->references == 0) free(o);
}
void set(struct object *WEAVEC_MUT o) { o->value = 1; }
int get(const struct object *WEAVEC_BORROWED o) { return o->value; }

int opened_and_closed(void) {
  struct object *o = open_handle();
  if (!o) return 0;
  set(o);
  int value = get(o);
  close_handle(o);
  return value;
}
int balanced(struct object *o) {
  retain(o);
  release(o);
  return o->value;
}
int loan_ends_first(int *WEAVEC_OWNED owner) {
  const int *WEAVEC_BORROWED view = owner;
  int value = *view;
  free(owner);
  return value;
}
