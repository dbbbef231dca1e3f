// Reference counts that no annotation declares, plain and atomic.
// TOOL
// FLAGS: -Wno-weavec-leak
#include <stdatomic.h>
#include <stdlib.h>

struct object {
  int references, value;
};
static void retain(struct object *object) { object->references++; }
static void release(struct object *object) {
  if (--object->references == 0) free(object);
}
void share(struct object *object);

int used_after_its_reference(struct object *object) {
  release(object);
  return object->value; // BUG: use-after-free possible
}
void released_on_both_paths(struct object *object, int failed) {
  if (failed) release(object);
  release(object); // BUG: use-after-free possible
}
int balanced(struct object *object) {
  retain(object);
  release(object);
  return object->value;
}
int another_may_hold_it(struct object *object) {
  share(object);
  release(object);
  return object->value;
}

static void assign(struct object **slot, struct object *object) {
  release(*slot);
  retain(object);
  *slot = object;
}
void assigned_to_itself(struct object **slot) {
  assign(slot, *slot); // BUG: use-after-free possible
}

struct shared {
  atomic_int references;
  int old_style, value;
};
static void drop(struct shared *shared) {
  if (atomic_fetch_sub(&shared->references, 1) == 1) free(shared);
}
int last_atomic_reference(void) {
  struct shared *shared = calloc(1, sizeof *shared);
  if (!shared) return 0;
  atomic_init(&shared->references, 1);
  drop(shared);
  return shared->value; // BUG: use-after-free
}
int two_atomic_references(void) {
  struct shared *shared = calloc(1, sizeof *shared);
  if (!shared) return 0;
  atomic_init(&shared->references, 1);
  atomic_fetch_add(&shared->references, 1);
  drop(shared);
  return shared->value;
}
int older_builtin(struct shared *shared) {
  if (__sync_sub_and_fetch(&shared->old_style, 1) == 0) free(shared);
  return shared->value; // BUG: use-after-free possible
}
