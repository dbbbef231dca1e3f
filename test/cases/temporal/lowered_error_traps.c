// Without the runtime, a certain bug whose error is lowered still stops the program.
// FLAGS: -fno-weavec-runtime -Wno-error=weavec-use-after-free
#include <stdlib.h>

int main(void) {
  int *p = calloc(1, sizeof *p);
  if (!p) return 1;
  free(p);
  return *p; // BUG: use-after-free // TRAP: violation
}
