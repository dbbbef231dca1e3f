// The bytes beside a global, a constant table, a static local and a string literal are dead.
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
// RUN-INPUT: 3
// RUN-INPUT: 4
// RUN-INPUT: 5
#include "../stack/opaque.h"

#include <stdlib.h>

char zeroed[13];
char large[5000] = {1};
static const short table[] = {1, 2, 3};

int main(int argc, char **argv) {
  static int counter;
  read_bytes(launder(zeroed), sizeof zeroed);
  read_bytes(launder(large), sizeof large);
  switch (atoi(argv[1])) {
  case 0:
    return ((char *)launder(zeroed))[13]; // TRAP: object
  case 1:
    return ((char *)launder(zeroed))[-1]; // TRAP: object
  case 2:
    return ((char *)launder(large))[5000]; // TRAP: object
  case 3:
    return ((short *)launder(table))[3]; // TRAP: object
  case 4:
    return ((int *)launder(&counter))[1]; // TRAP: object
  default:
    return ((char *)launder("four"))[5]; // TRAP: object
  }
}
