// What generated code or the C library reads through an operand that no guard can follow has a row all the same.
// FLAGS: -fopenmp-simd
#include <search.h>

void sum_columns(int *totals, int count) {
#pragma omp simd reduction(+ : totals[0 : count]) // UNRESOLVED: spatial:unanalysed
  for (int row = 0; row < 4; row++)
    totals[0] += row;
}

ENTRY *find(char *key) {
  ENTRY wanted = {key};
  return hsearch(wanted, FIND); // UNRESOLVED: spatial:unknown-extent
}
