// Buffer under-read.
#include <stdlib.h>
#include <string.h>
volatile int ten = 10;
int sink;
static void good(void) {
  int data[10] = {0}, i = 5 - ten;
  if (i >= 0 && i < 10) sink = data[i];
}
static void bad(void) {
  int data[10] = {0}, i = 5 - ten;
  if (i < 10) sink = data[i]; // TRAP: index
}
int main(void) { good(); bad(); }
