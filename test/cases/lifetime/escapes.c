// A pointer to a local is judged when the local dies.
#include <alloca.h>
#include <string.h>

struct holder { int *value; };
static int *remembered;

int *returned(void) {
  int x = 0, *p = &x;
  return p; // BUG: lifetime-too-short definite
}
char *returned_sometimes(char *given) {
  char fallback[8] = "none";
  char *chosen = given ? given : fallback;
  return chosen; // BUG: lifetime-too-short possible
}
char *returned_by_a_library_call(const char *text) {
  char copy[8];
  return strncpy(copy, text, sizeof copy); // BUG: lifetime-too-short definite
}
void *from_alloca(void) {
  void *p = alloca(8);
  return p; // BUG: lifetime-too-short definite
}
static int *same(int *p) { return p; }
int *through_a_callee(void) {
  int x = 0;
  return same(&x); // BUG: lifetime-too-short definite
}
void into_the_caller(struct holder *h) {
  int x = 0;
  h->value = &x; // BUG: lifetime-too-short possible
}
static void keep(int *p) { remembered = p; }
void through_a_setter(void) {
  int x = 0;
  keep(&x); // BUG: lifetime-too-short possible
}
int after_its_block(void) {
  int *p;
  {
    int x = 1;
    p = &x;
  }
  return *p; // BUG: lifetime-too-short definite
}
int from_the_last_round(int n) {
  int *last = 0, sum = 0;
  for (int i = 0; i < n; i++) {
    int here = i;
    if (last) sum += *last; // BUG: lifetime-too-short
    last = &here;
  }
  return sum;
}
void *stack_marker(void) {
  char here;
  return &here; // BUG: lifetime-too-short possible
}
