// Stack-based buffer overflow.
#include <stdlib.h>
#include <string.h>
volatile int ten = 10;
int sink;
static void good(void) {
  char source[11] = {0}, *data = __builtin_alloca(ten);
  memcpy(data, source, 10);
}
static void bad(void) {
  char source[11] = {0}, *data = __builtin_alloca(ten);
  memcpy(data, source, sizeof source); // TRAP: len
}
int main(void) { good(); bad(); }
