// Overloads, and versions for several processors, are different functions of one name.
// RUN-INPUT:
// RUN-INPUT: overload
// RUN-INPUT: a version
#include <stdlib.h>

__attribute__((overloadable)) static void finish(char *text) { free(text); }
__attribute__((overloadable)) static void finish(int *number) { *number = 0; } // TRAP: object

__attribute__((target("default"))) int sum(int *p, int n) { return p[0] + p[n]; }
__attribute__((target("sse2"))) int sum(int *p, int n) { return p[n] + p[0]; } // TRAP: object

__attribute__((cpu_specific(generic))) void set(int **p) { *p = calloc(1, sizeof **p); }
__attribute__((cpu_dispatch(generic))) void set(int **p) {}

__attribute__((target_clones("default", "avx2"))) int first(int *p) { return *p; }

int main(int argc, char **argv) {
  int *p;
  set(&p);
  finish((char *)malloc(1));
  finish(p + (argc == 2));
  return sum(p, argc == 3) + first(p);
}
