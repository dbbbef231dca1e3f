// FLAGS: -fweavec-budget=1
// EXPECT-LEDGER: /summary/overBudget/0 == "main"
// RUN-INPUT:
// RUN-INPUT: heap
#include <stdlib.h>
int main(int argc, char **argv) {
  int a[4] = {0}, *volatile block = malloc(8);
  for (int i = 0; i < 4; i++) a[i] = i; // CHECKED: spatial
  if (argc > 1) return block[argc]; // GUARDED: spatial:budget // TRAP: object
  return a[argc + 3]; // TRAP: index
}
