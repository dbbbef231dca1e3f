// CLEAN
// UNITS: wraps_across_units.unit.c
int next(const int *p, unsigned i);
int quarter(const char *p, unsigned n);
int ring(const int *p, unsigned _BitInt(3) n);
int main(void) {
  int a[2] = {0, 1};
  char text[2] = {0, 1};
  return next(a, -1) + quarter(text, 4) + ring(a, 5);
}
