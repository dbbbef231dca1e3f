// One test for a whole loop still stops each kind of overrun, at the access's line.
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
// RUN-INPUT: 3
// RUN-INPUT: 4
// RUN-INPUT: 5
// RUN-INPUT: 6
// RUN-INPUT: 7
#include "../stack/opaque.h"

#include <stdlib.h>

struct pair {
  int first, second;
};

int main(int argc, char **argv) {
  int *items = launder(calloc(101, sizeof *items)), *other = launder(calloc(200, sizeof *other));
  struct pair *pairs = launder(items);
  int count = opaque(101), sum = 0;
  switch (atoi(argv[1])) {
  case 0:
    for (int index = 0; index <= count; index++)
      items[index] = other[index]; // TRAP: object
    break;
  case 1:
    for (long index = count - 1; index >= -1; index--)
      sum += items[index]; // TRAP: object
    break;
  case 2:
    for (int index = 0; index <= count / 2; index++) {
      pairs[index].first = 1;
      pairs[index].second = 2; // TRAP: object
    }
    break;
  case 3:
    for (int index = 0; index <= count; index++)
      if (!other[index])
        items[index] = 1; // TRAP: object
    break;
  case 4:
    for (int index = 0, shift = opaque(1); index < count; index++)
      sum += items[index + shift]; // TRAP: object
    break;
  case 5:
    for (size_t index = 0, endless = opaque(-1); index < endless; index++)
      items[index] = 0; // TRAP: object
    break;
  case 6:
    for (int index = 0; index < count; index++) {
      sum += *items; // TRAP: live
      if (index == 50)
        free(launder(items));
    }
    break;
  default: {
    int local[100] = {0};
    for (int index = 0; index < count; index++)
      local[index] += other[index]; // TRAP: index
    sum = local[opaque(5)];
  }
  }
  return opaque(sum) * 0;
}
