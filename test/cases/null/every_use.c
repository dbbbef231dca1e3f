// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
// RUN-INPUT: 3
// RUN-INPUT: 4
// RUN-INPUT: 5
// RUN-INPUT: 6
// RUN-INPUT: 7
#include <stdlib.h>
struct big { char pad[1 << 20]; int far; unsigned bit : 3; };
struct pair { long a, b; };
void *volatile nothing;
int main(int argc, char **argv) {
  struct big *big = nothing;
  struct pair *pair = nothing, copy = {0};
  int *numbers = nothing, *row = numbers + 100000 * argc;
  int (*function)(void) = (int (*)(void))nothing;
  switch (atoi(argv[1])) {
  case 0: return big->far; // TRAP: nonnull
  case 1: big->bit = 1; break; // TRAP: nonnull
  case 2: copy = *pair; break; // TRAP: nonnull
  case 3: numbers[argc << 20]++; break; // TRAP: nonnull
  case 4: return function(); // TRAP: nonnull
  case 5: return *row; // TRAP: nonnull
  case 6: return __atomic_load_n(numbers, __ATOMIC_RELAXED); // TRAP: nonnull
  case 7: pair->b += 2; break; // TRAP: nonnull
  }
  return (int)copy.a;
}
