// Late in a long run, a stale pointer outlasts the quarantine.
#include <stdlib.h>

static char *volatile blocks[2];

int main(void) {
  for (int round = 0; round < 5001; round++)
    free(blocks[0] = malloc(8));
  for (int round = 0; round < 5000 && blocks[1] != blocks[0]; round++) {
    free(blocks[1]);
    blocks[1] = malloc(8);
  }
  return blocks[0] ? blocks[0][0] : 0; // MISS: the address belongs to a new block
}
