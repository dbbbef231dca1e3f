// CodeGen builds a literal in the variable that it initialises, and folds an immediate with its side effects.
// FLAGS: -w
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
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

int main(int argc, char **argv) {
  int (*const functions[])(int) = {literal, statements, immediate};
  return functions[atoi(argv[1])](argc + 7);
}
