// CLEAN
// FLAGS: -std=gnu89
#include <stdio.h>
static int pick(table, index, scale) int *table; char index; float scale; { return table[index] * scale; }
static int later();
main() {
  register int i;
  static table[3] = {1, 2, 3};
  for (i = 0; i < 3; i++) printf("%d %d\n", pick(table, i, 2.0), later(table + i));
  return 0;
}
static int later(p) int *p; { return *p; }
