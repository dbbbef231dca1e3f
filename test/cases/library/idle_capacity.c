// A capacity that the format can never fill need not fit, but the output must.
// RUN-INPUT:
// RUN-INPUT: one more
#include <stdio.h>

static char line[5];

static void put(int column, char letter) {
  snprintf(&line[column], 3, "%c", letter); // TRAP: len
}

int main(int argc, char **argv) {
  for (int column = 0; column < 4 + (argc > 1); column++)
    put(column, 'a' + column);
  return line[3] != 'd';
}
