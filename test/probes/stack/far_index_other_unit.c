// A far index into a caller's array, in another unit.
#include <stdio.h>

void set_slot(int *slots, int id, int v);
static volatile int id = 24;

int main(void) {
  int before[64] = {0}, slots[8] = {0}, after[64] = {0};
  set_slot(before, 1, 1);
  set_slot(after, 1, 1);
#ifdef BUG
  set_slot(slots, id, 7);
#else
  set_slot(slots, id % 8, 7);
#endif
  printf("%d\n", before[1] + slots[0] + after[1]);
}
