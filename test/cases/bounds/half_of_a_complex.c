// Each half of a complex number is accessed alone.
// RUN-INPUT:
// RUN-INPUT: imaginary
#include <stdlib.h>
int main(int argc, char **argv) {
  _Complex double *z = calloc(1, sizeof(double));
  if (!z)
    return 1;
  __real__ *z = 1;
  if (argc > 1)
    __imag__ *z = __real__ *z; // BUG: out-of-bounds // TRAP: index|span|object
  free(z);
}
