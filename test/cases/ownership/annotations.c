// Annotations state what unseen code does, and bodies are held to them.
#include <stdlib.h>
#include <weavec.h>

struct object { int WEAVEC_REFCOUNT references; int value; };
void close_handle(struct object *o);
struct object *WEAVEC_OWNED make(void);
struct object *WEAVEC_OWNED_BY(close_handle) open_handle(void);
void take(struct object *WEAVEC_OWNED o);
void retain(struct object *WEAVEC_RETAINS o);
void release(struct object *WEAVEC_RELEASES o);
const char *WEAVEC_BORROWED name_of(const struct object *WEAVEC_BORROWED o);

int moved(void) {
  struct object *o = make();
  take(o);
  return o->value; // BUG: use-after-move definite
}
void moved_sometimes(struct object *o, int c) {
  if (c) take(o);
  take(o); // BUG: use-after-move possible
}
void wrong_releaser(void) {
  free(open_handle()); // BUG: mismatched-release definite
}
int closed(void) {
  struct object *o = open_handle();
  close_handle(o);
  return o->value; // BUG: use-after-free definite
}
int last_reference(void) {
  struct object *o = make();
  retain(o);
  release(o);
  o->value = 1;
  release(o);
  return o->value; // BUG: use-after-free definite
}
static void drop(struct object *o) {
  if (--o->references == 0) free(o);
}
int counted(struct object *o) {
  drop(o);
  return o->value; // BUG: use-after-free possible
}
int loan_outlives(int *WEAVEC_OWNED owner) {
  const int *WEAVEC_BORROWED view = owner;
  free(owner); // BUG: conflicting-borrow definite
  return *view;
}
char borrowed_result(struct object *o) {
  const char *name = name_of(o);
  take(o); // BUG: conflicting-borrow possible
  return name[0];
}
void frees_a_loan(char *WEAVEC_BORROWED p) {
  free(p); // BUG: annotation-mismatch definite
}
void writes_a_loan(char *WEAVEC_BORROWED p) {
  p[0] = 0; // BUG: annotation-mismatch definite
}
void gives_a_loan_away(struct object *WEAVEC_MUT o) {
  take(o); // BUG: annotation-mismatch definite
}
char *WEAVEC_OWNED not_fresh(void) { // BUG: annotation-mismatch definite
  static char text[4];
  return text;
}
