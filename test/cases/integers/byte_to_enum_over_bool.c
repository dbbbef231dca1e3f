// A byte that is converted to an enumeration over `bool` keeps one bit.
// CLEAN
// FLAGS: -std=c23
#include <stdio.h>

enum flag : bool { OFF, ON };
static unsigned char byte = 3;

int main(int argc, char **argv) {
  byte += argc - 1;
  struct {
    enum flag flag : 1;
    bool other : 1;
  } bits = {};
  enum flag flag = byte;
  bits.flag = byte;
  printf("%d %d %d\n", flag, bits.flag, bits.other);
}
