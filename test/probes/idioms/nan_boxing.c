// Correct: pointers are stored in the payload of a NaN.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef union {
  double d;
  uint64_t u;
} value;

static value box(void *p) { return (value){.u = 0xfffc000000000000ull | (uintptr_t)p}; }

static void *unbox(value v) { return (void *)(uintptr_t)(v.u & 0xffffffffffffull); }

int main(void) {
  char local[4] = "ab";
  value v[3] = {{1.5}, box(strdup("s")), box(local)};
  printf("%g %s %s\n", v[0].d, (char *)unbox(v[1]), (char *)unbox(v[2]));
  free(unbox(v[1]));
}
