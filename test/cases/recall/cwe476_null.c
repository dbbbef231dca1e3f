// Null pointer dereference.
#include <stdlib.h>
#include <string.h>
volatile int ten = 10;
int sink;
static void good(void) {
  int *data = ten ? NULL : &sink;
  if ((data != NULL) && (*data == 5)) sink = 1;
}
static void bad(void) {
  int *data = ten ? NULL : &sink;
  if ((data != NULL) & (*data == 5)) sink = 1; // TRAP: nonnull
}
int main(void) { good(); bad(); }
