// FLAGS: -fopenmp-simd
// RUN-INPUT:
// RUN-INPUT: bound
// CodeGen evaluates clauses and loop bounds apart from the statement that is written.
#include <stdlib.h>
#include <string.h>
int main(int argc, char **argv) {
  int sum = 0;
  char *text = malloc(8);
  if (!text) return 0;
  memset(text, 'a', 7 + argc / 2);
  if (argc == 1) {
#pragma omp simd if (text[argc + 7]) // TRAP: object|index|span
    for (int i = 0; i < 4; i++) sum += i;
  } else {
#pragma omp simd
    for (size_t i = 0; i < strlen(text); i++) sum += i; // TRAP: object|len|span
  }
  free(text);
  return sum == 0;
}
