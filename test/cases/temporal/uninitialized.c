// Only a use that no path has prepared is reported.
#include <stdlib.h>
#include <string.h>

struct box { int size; char *data; };

int pointer(void) {
  int *p;
  return *p; // BUG: use-of-uninitialized definite
}
void released(void) {
  char *p;
  free(p); // BUG: use-of-uninitialized definite
}
int condition(int *out) {
  int ready;
  if (ready) *out = 1; // BUG: use-of-uninitialized definite
  return 0;
}
int sum(const int *values, int count) {
  int total;
  for (int i = 0; i < count; i++) total += values[i];
  return total; // BUG: use-of-uninitialized definite
}
char field(void) {
  struct box box;
  box.size = 1;
  return box.data[0]; // BUG: use-of-uninitialized definite
}
