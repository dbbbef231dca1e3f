// A typedef that lowers a vector's alignment also holds for its lanes.
#include <stdlib.h>

typedef int quad __attribute__((ext_vector_type(4), aligned(4)));

__attribute__((noinline)) void set_last(quad *lanes) { lanes->w = 1; } // TRAP: object

int main(int argc, char **argv) {
  int *volatile values = calloc(4, sizeof(int));
  set_last((quad *)(values + argc));
  return 0;
}
