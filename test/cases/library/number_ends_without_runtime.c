// A number must end inside its object, whatever its base, sign or exponent.
// FLAGS: -fno-weavec-runtime
// RUN-INPUT: 0xf
// RUN-INPUT: +12
// RUN-INPUT: 1.5 real
// RUN-INPUT: 1e+ real
// RUN-INPUT: inf real
#include <stdlib.h>

int main(int argc, char **argv) {
  char ended[3] = {'1', 'f', 'g'}, real[4] = {'1', '.', '5', '.'};
  if (strtol(ended, NULL, 16) != 31 || strtod(real, NULL) != 1.5)
    return 1;
  char text[3] = {argv[1][0], argv[1][1], argv[1][2]};
  if (argc > 2)
    return strtod(text, NULL) > 0; // TRAP: len
  return strtol(text, NULL, 0) > 0; // TRAP: len
}
