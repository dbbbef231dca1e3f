// Buffer underwrite.
#include <stdlib.h>
#include <string.h>
volatile int ten = 10;
int sink;
static void good(void) {
  char *data = malloc(100); if (!data) return;
  data += 8; data[-8] = 0;
}
static void bad(void) {
  char *data = malloc(100); if (!data) return;
  data -= 8; data[0] = 0; // BUG: out-of-bounds definite
}
int main(void) { good(); bad(); }
