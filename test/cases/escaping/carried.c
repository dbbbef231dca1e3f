// A local moves although its address reaches the keeper inside a struct's value, a number or inline assembly.
// UNITS: registry.unit.c
// FLAGS: -fno-weavec-link
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
// RUN-INPUT: 3
// RUN-INPUT: 4
// RUN-INPUT: 5
// RUN-INPUT: 6
#include "registry.h"

#include <stdint.h>

struct slice {
  const char *text;
  size_t length;
};

static struct slice slice_of(const char *text) { return (struct slice){text, strlen(text)}; }
static struct slice copy_of(const struct slice *slice) { return *slice; }

__attribute__((noinline)) static void lend(int way, uintptr_t zero) {
  char returned[8] = "*", unnamed[8] = "*", copied[8] = "*", chosen[8] = "*";
  char added[8] = "*", overlaid[8] = "*", hidden[8] = "*";
  struct slice first = slice_of(returned), original = {copied}, copy = copy_of(&original), other = {chosen};
  union {
    const char *text;
    uintptr_t bits;
  } both = {overlaid};
  const char *revealed;
  __asm__("" : "=r"(revealed) : "0"(hidden));
  if (way == 0)
    keep(first.text);
  if (way == 1)
    keep(slice_of(unnamed).text);
  if (way == 2)
    keep(copy.text);
  if (way == 3)
    keep((zero ? first : other).text);
  if (way == 4)
    keep((void *)(zero + (uintptr_t)added));
  if (way == 5)
    keep((void *)both.bits);
  if (way == 6)
    keep(revealed);
}

int main(int argc, char **argv) {
  lend(atoi(argv[1]), argc - 2);
  return read_under_newer_frame();
}
