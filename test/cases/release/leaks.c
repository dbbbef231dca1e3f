// FLAGS: -Wweavec-leak -Wweavec-allocation-failure
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct holder { char *text; };

int early_return(const char *path) {
  char *copy = strdup(path);
  if (!copy) return -1;
  if (strlen(copy) > 8) return -1; // BUG: leak
  free(copy);
  return 0;
}
void holder_freed_alone(void) {
  struct holder *h = malloc(sizeof *h);
  if (!h) return;
  h->text = malloc(4);
  free(h);
  return; // BUG: leak
}
int stream(const char *path) {
  FILE *in = fopen(path, "r");
  return in ? fgetc(in) : -1; // BUG: leak
}
char *untested(void) {
  char *p = malloc(8);
  p[0] = 1; // BUG: allocation-failure
  return p;
}
