// The target is in no object when the call starts. The blocks that the call allocates must not give it one.
// RUN-INPUT: 0 8
// RUN-INPUT: 0 16
// RUN-INPUT: 1 8
// RUN-INPUT: 1 16
// RUN-INPUT: 2 8
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int *numbers = calloc(4, sizeof *numbers);
  char *field = malloc(2);
  if (argc < 3 || !numbers || !field)
    return 0;
  field[0] = field[1] = '1';
  int index = atoi(argv[2]), first;
  switch (atoi(argv[1])) {
  case 0:
    return sscanf("1", "%d", numbers + index); // TRAP: object
  case 1:
    return sscanf("1", "%d%n", &first, numbers + index); // TRAP: object
  default:
    return sscanf(field, "%1hhd", (signed char *)field + 2 * index); // TRAP: object
  }
}
