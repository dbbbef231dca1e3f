// The size that the compiler reports for an object leaves out its gap.
// CLEAN
#include <stdlib.h>
#include <string.h>

static void ignore(char *bytes) {}
static void (*volatile lend)(char *) = ignore;
char global[24];

int main(int argc, char **argv) {
  char local[24], varying[argc + 23];
  lend(local), lend(varying), lend(global);
  if (__builtin_dynamic_object_size(local + argc, 0) != 23 ||
      __builtin_dynamic_object_size(varying + argc, 0) != 23 ||
      __builtin_dynamic_object_size(global + argc, 0) != 23)
    abort();
  memset(local + argc, 1, __builtin_dynamic_object_size(local + argc, 0));
  lend(local);
  return 0;
}
