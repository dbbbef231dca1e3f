// The result of scanf does not count a `%n`, and a format may be chosen at run time.
// UNITS: liberties.unit.c
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
#include <stdio.h>
#include <stdlib.h>

long distance(const void *from, const void *to);

int main(int argc, char **argv) {
  char *volatile ours = calloc(16, 1), *volatile theirs = calloc(16, 1);
  const char *volatile format = "%d,%c";
  long jump = distance(ours, theirs);
  int number;
  if (sscanf("1", "%d,%hhn", &number, &ours[jump]) != 1) return 1;
  if (sscanf("1", format, &number, &ours[jump]) != 1) return 1;
  switch (atoi(argv[1])) {
  case 0:
    return sscanf("1,", "%d,%hhn", &number, &ours[jump]); // TRAP: object
  case 1:
    return sscanf("", "%hhn%d", &ours[jump], &number); // TRAP: object
  default:
    return sscanf("1,a", format, &number, &ours[jump]); // TRAP: object
  }
}
