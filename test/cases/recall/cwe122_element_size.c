// Heap-based buffer overflow.
#include <stdlib.h>
#include <string.h>
volatile int ten = 10;
int sink;
static void good(void) {
  int n = ten, *data;
  data = malloc(n * sizeof *data); for (int i = 0; data && i < n; i++) data[i] = i;
}
static void bad(void) {
  int n = ten, *data;
  data = malloc(n); for (int i = 0; data && i < n; i++) data[i] = i; // TRAP: index
}
int main(void) { good(); bad(); }
