// The lengths in a compound literal's type are evaluated where the literal stands.
// CLEAN
#include <stdio.h>

int main(void) {
  int width = 2, cells[4] = {1, 2, 3, 4};
  printf("%d\n", (int (*[1])[width]){(void *)cells}[0][1][1]);
  typedef int row[width++];
  printf("%d %d\n", (row *[1]){(void *)cells}[0][1][0], width);
}
