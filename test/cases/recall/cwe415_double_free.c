// Double free.
#include <stdlib.h>
#include <string.h>
volatile int ten = 10;
int sink;
static void good(void) {
  char *data = malloc(10);
  free(data);
}
static void bad(void) {
  char *data = malloc(10);
  free(data); free(data); // BUG: double-free // TRAP: release
}
int main(void) { good(); bad(); }
