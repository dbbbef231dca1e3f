// CLEAN
// FLAGS: -std=gnu23
#include <complex.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
typedef int quad __attribute__((vector_size(16)));
typedef float lanes __attribute__((ext_vector_type(4)));
typedef quad loose_quad __attribute__((aligned(1)));
struct __attribute__((packed)) wire { char tag; quad vector; long numbers[2]; };
union either { int whole; float real; };
#define LARGER(a, b) ({ typeof(a) a_ = (a), b_ = (b); a_ > b_ ? a_ : b_; })
static void release(int **p) { printf("release %d\n", **p); free(*p); }
static int interpret(const unsigned char *code) {
  static const int offsets[] = {&&stop - &&stop, &&add - &&stop};
  int sum = 0;
  goto *(&&stop + offsets[*code++]);
add:
  sum += *code++;
  goto *(&&stop + offsets[*code++]);
stop:
  return sum;
}
static long matrix(int rows, int columns, long cells[rows][columns]) {
  typedef long row[columns];
  row *cursor = cells;
  return cursor[rows - 1][columns - 1] + (*++cursor)[0] + (long)sizeof(row) + (cursor - cells);
}
static int total(int count, ...) {
  va_list list;
  va_start(list);
  int sum = 0;
  while (count--) sum += *va_arg(list, int *);
  va_end(list);
  return sum;
}
static int countdown(int *steps, int n) { if (!n) return *steps; ++*steps; [[clang::musttail]] return countdown(steps, n - 1); }
static void duff(char *to, const char *from, int n) {
  switch (n % 2) do { case 0: *to++ = *from++; case 1: *to++ = *from++; } while ((n -= 2) > 0);
}
int main(int argc, char **argv) {
  __attribute__((cleanup(release))) int *owned = calloc(4, sizeof(int));
  struct wire *wire = calloc(1, sizeof *wire);
  _Atomic int *counter = calloc(1, sizeof *counter);
  double complex *z = calloc(1, sizeof *z);
  lanes *four = aligned_alloc(16, sizeof *four);
  if (!owned || !wire || !counter || !z || !four) abort();
  wire->vector = (quad){1, 2, 3, 4};
  wire->vector[argc] += 5;
  *(loose_quad *)((char *)wire + 1) += wire->vector;
  wire->numbers[argc] = 6;
  *four = (lanes){1, 2, 3, 4};
  four->xy = four->wz;
  __real__ *z = 1, __imag__ *z = 2, *z *= *z;
  int expected = 1;
  ++*counter;
  atomic_compare_exchange_strong(counter, &expected, 5);
  __sync_fetch_and_add(owned, 2);
  __asm__("incl %0" : "+m"(owned[1]));
  __asm__ goto("jmp %l0" : : : : landed);
  owned[1] = 99;
landed:;
  long cells[argc + 1][argc + 2];
  for (int r = 0; r <= argc; r++) for (int c = 0; c < argc + 2; c++) cells[r][c] = r * 10 + c;
  constexpr int primes[] = {2, 3, 5};
  int filled[8] = {[0 ... 3] = 7, [5] = owned[0]}, *none = nullptr, *kept = ({ &(int){8}; });
  unsigned _BitInt(3) tiny = 7;
  __int128 wide = argc;
  char copy[4] = {};
  duff(copy, "abc", 3);
  printf("%d %d %ld %g %g %d %d\n", LARGER(owned[0], owned[1]), wire->vector[1], wire->numbers[1], four->x, cimag(*z), *counter, primes[argc]);
  printf("%d %ld %d %d %d %d %s %d %c\n", interpret((const unsigned char[]){1, 4, 1, 5, 0}), matrix(argc + 1, argc + 2, cells), total(2, owned, kept),
         filled[tiny] + filled[wide], ((union either)owned[0]).whole, countdown(&expected, 3), copy, !none, __func__[argc]);
  free(wire), free(counter), free(z), free(four);
}
