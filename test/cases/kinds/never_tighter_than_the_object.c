// CLEAN
#include <stdlib.h>
int beyond_length(int n, int p[n]) { return p[n]; }
int beyond_static(int p[static 2], int i) { return p[i]; }
int main(int argc, char **argv) {
  int a[8] = {0};
  return beyond_length(argc, a) + beyond_static(a, 6 + argc);
}
