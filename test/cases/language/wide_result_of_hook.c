// A callback that takes what `write` does keeps all the bits of its result.
// CLEAN
#include <stdio.h>

static unsigned __int128 hash(int seed, const void *bytes, size_t size) { return (unsigned __int128)3 << 64; }
static unsigned __int128 fill(int seed, void *bytes, size_t size) { return (unsigned __int128)5 << 64; }
unsigned __int128 (*hasher)(int, const void *, size_t) = hash;
unsigned __int128 (*filler)(int, void *, size_t) = fill;

int main(int argc, char **argv) {
  printf("%d %d\n", (int)(hasher(0, argv[0], argc) >> 64), (int)(filler(0, argv[0], argc) >> 64));
}
