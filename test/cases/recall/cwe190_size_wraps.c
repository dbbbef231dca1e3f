// An overflowing size leads to a short allocation.
#include <stdlib.h>
#include <string.h>
volatile int ten = 10;
int sink;
static void good(void) {
  unsigned n = 0x40000000u + ten; int *data;
  data = n > ~0u / 4 ? 0 : malloc(n * 4u); if (data) data[ten] = 0;
}
static void bad(void) {
  unsigned n = 0x40000000u + ten; int *data;
  data = malloc(n * 4u); if (data) data[ten] = 0; // TRAP: index
}
int main(void) { good(); bad(); }
