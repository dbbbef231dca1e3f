// A conversion that never runs needs nothing of its pointer, even one that lies in another object.
// CLEAN
// UNITS: liberties.unit.c
// RUN-INPUT:
#include <stdio.h>
#include <stdlib.h>

long distance(const void *from, const void *to);

int main(void) {
  char *volatile ours = calloc(16, 1), *volatile theirs = calloc(16, 1);
  long jump = distance(ours, theirs);
  int red, calls = 0;
  if (sscanf("rgb 1", "rgb %d is %c", &red, &ours[jump + calls++]) != 1) return 1;
  return sscanf("", "%c", &ours[jump]) != EOF || calls != 1;
}
