// These are read or written only after another operand has run.
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
// RUN-INPUT: 3
// RUN-INPUT: 4
#include <printf.h>
#include <stdio.h>
#include <stdlib.h>
typedef char Lanes __attribute__((vector_size(16)));
struct large {
  long words[8];
};
struct small {
  int a, b;
};
static void *volatile block;
static void (*volatile release)(void *) = free;
static int drop(void) {
  release(block);
  return 1;
}
__attribute__((noinline)) static int first(struct large value, int more) { return value.words[0] + more; }
__attribute__((noinline)) static int sum(struct small value, int more) { return value.a + value.b + more; }
static int print(FILE *stream, const struct printf_info *info, const void *const *values) { return drop(); }
static int describe(const struct printf_info *info, size_t count, int *types, int *sizes) { return 0; }
int main(int argc, char **argv) {
  block = calloc(1, 64);
  char *p = block, text[8];
  const char *volatile format = "%Y";
  switch (argv[1][0]) {
  case '0':
    return (*(Lanes *)p)[drop()]; // TRAP: object|live
  case '1':
    (*(Lanes *)p)[drop()] = 1; // TRAP: object|live
    return 0;
  case '2':
    return first(*(struct large *)p, drop()); // TRAP: object|live
  case '3':
    return sum(*(struct small *)p, drop()); // TRAP: object|live
  default:
    register_printf_specifier('Y', print, describe);
    const char *chosen = format;
    p[0] = 1;
    snprintf(text, sizeof text, chosen, 0);
    return p[0]; // TRAP: object|live
  }
}
