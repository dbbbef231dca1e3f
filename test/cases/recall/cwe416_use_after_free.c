// Use after free.
#include <stdlib.h>
#include <string.h>
volatile int ten = 10;
int sink;
static void good(void) {
  int *data = calloc(1, 4); if (!data) return;
  sink = *data; free(data);
}
static void bad(void) {
  int *data = calloc(1, 4); if (!data) return;
  free(data); sink = *data; // BUG: use-after-free // TRAP: live
}
int main(void) { good(); bad(); }
