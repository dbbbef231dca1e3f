// FLAGS: -fopenmp
// CodeGen takes atomic statements and lone calls out of their regions.
#include <string.h>
void update(int *cells, char *text, size_t size) {
#pragma omp atomic compare
  if (cells[1] == 1) { cells[1] = 7; }
#pragma omp parallel
  memset(text, 1, size); // GUARDED: spatial
}
