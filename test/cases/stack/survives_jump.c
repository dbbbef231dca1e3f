// The frame that a jump lands in keeps its gaps.
#include "opaque.h"

#include <setjmp.h>

static jmp_buf landing;
static void jump(void) { longjmp(landing, 1); }

int main(void) {
  char name[10];
  if (!setjmp(landing))
    descend(5, jump);
  return ((char *)launder(name))[10]; // TRAP: object
}
