// Stack-based buffer overflow.
#include <stdlib.h>
#include <string.h>
volatile int ten = 10;
int sink;
static void good(void) {
  int data[10];
  for (int i = 0; i < ten; i++) data[i] = i;
}
static void bad(void) {
  int data[10];
  for (int i = 0; i <= ten; i++) data[i] = i; // TRAP: index
}
int main(void) { good(); bad(); }
