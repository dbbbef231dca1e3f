// Tolerated: vectors and matrices are biased to start at one or at a lower bound.
#include <stdio.h>
#include <stdlib.h>

static double *vector(int lo, int hi) {
  double *v = malloc((hi - lo + 1) * sizeof *v);
  if (!v) abort();
  return v - lo;
}

static int sum1(int *a, int n) {
  int s = 0;
  --a;
  for (int i = 1; i <= n; i++) s += a[i];
  return s;
}

int main(void) {
  double *pad[6];
  for (int i = 0; i < 6; i++) pad[i] = vector(0, 3);
  for (int lo = 1; lo < 40; lo++) {
    double *v = vector(lo, lo + 3);
    for (int i = lo; i <= lo + 3; i++) v[i] = i;
    if (lo % 9 == 0) printf("%g\n", v[lo + 3]);
    free(v + lo);
  }
  int a[3] = {1, 2, 3};
  printf("%d\n", sum1(a, 3));
  for (int i = 0; i < 6; i++) free(pad[i]);
}
