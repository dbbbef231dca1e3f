// A literal that may be written has no known contents, but keeps its bounds.
// FLAGS: -fwritable-strings
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
#include <stdlib.h>
#include <string.h>
int table[4];
int main(int argc, char **argv) {
  char *index = "\1", *word = "a\0cd", copy[2];
  *index = 2 * argc;
  word[1] = 'b';
  switch (atoi(argv[1])) {
  case 0:
    return table[*index]; // TRAP: index
  case 1:
    strcpy(copy, word); // TRAP: len
    return copy[0];
  default:
    return word[argc + 3]; // TRAP: index|object
  }
}
