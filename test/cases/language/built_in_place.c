// CodeGen builds a literal in the variable that it initialises, and folds an immediate with its side effects.
// FLAGS: -w
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
// RUN-INPUT: 3
#include <stdlib.h>

struct pair { int first, second; };
int table[4];

static int literal(int far) {
  struct pair pair = (struct pair){(pair.first = 1, far), table[pair.first]}; // TRAP: index
  return pair.second;
}

static int statements(int far) {
  struct pair pair = ({ pair.first = 1; (struct pair){far, table[pair.first]}; }); // TRAP: index
  return pair.second;
}

static int immediate(int index) {
  __asm__("" ::"n"((index = 1, 2)));
  return table[index]; // TRAP: index
}

static int aliased(int unused) {
  int *alias;
  goto take;
initialise:;
  int pair[2] = {alias[1] = 9};
  return table[pair[1] - 9]; // TRAP: index
take:
  alias = pair;
  goto initialise;
}

int main(int argc, char **argv) {
  int (*const functions[])(int) = {literal, statements, immediate, aliased};
  return functions[atoi(argv[1])](argc + 7);
}
