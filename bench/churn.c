// Linked into a probe, it makes the process warm before main: blocks of every size come and go until four times
// AddressSanitizer's quarantine has been freed. The last ones stay, so the probe's blocks have live neighbours.
#include <stdlib.h>

enum { LIVE_BLOCKS = 4096, LARGEST_POWER = 16, BYTES = 1 << 30 };

static char *volatile blocks[LIVE_BLOCKS];

__attribute__((constructor)) static void churn(void) {
  unsigned seed = 1;
  for (long total = 0; total < BYTES;) {
    int power = 1 + rand_r(&seed) % LARGEST_POWER;
    int size = 1 + rand_r(&seed) % (1 << power), slot = rand_r(&seed) % LIVE_BLOCKS;
    char *block = malloc(size);
    if (!block)
      abort();
    block[0] = block[size - 1] = 1;
    free(blocks[slot]);
    blocks[slot] = block;
    total += size;
  }
}
