// Buffer over-read.
#include <stdlib.h>
#include <string.h>
volatile int ten = 10;
int sink;
static void good(void) {
  char source[50] = {0}, target[100];
  memmove(target, source, 5 * ten);
}
static void bad(void) {
  char source[50] = {0}, target[100];
  memmove(target, source, 6 * ten); // TRAP: len
}
int main(void) { good(); bad(); }
