// CLEAN
// A function whose address gets out in any way may be called with anything.
#include <stdint.h>
static int table[4];
static int as_integer(int i) { return table[i]; } // CHECKED: spatial
static int registered(int i) { return table[i]; } // CHECKED: spatial
static int aliased(int i) { return table[i]; } // CHECKED: spatial
static int private(int i) { return table[i]; } // PROVEN: spatial
intptr_t handlers[] = {(intptr_t)as_integer};
int other_name(int) __attribute__((alias("aliased")));
void optional(void);
#pragma weak optional
int calls(int i) {
  __attribute__((used, section("entries"))) static int (*entry)(int) = registered;
  if (!optional) return table[i]; // CHECKED: spatial
  return as_integer(1) + registered(1) + aliased(1) + private(1);
}
