// What `swapcontext` saves may be resumed more than once.
#include <ucontext.h>

extern ucontext_t here, there;
static int table[4];

int resume(int rounds) {
  int index = 1;
  swapcontext(&here, &there);
  int value = table[index]; // NOT-PROVEN: spatial
  index = 4;
  if (rounds)
    setcontext(&here);
  return value;
}
