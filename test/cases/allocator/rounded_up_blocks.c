// A function that asks how large its block really is may use all of it. Any other gets what it requested.
// RUN-INPUT:
// RUN-INPUT: past
#include <stddef.h>

static _Alignas(16) char arena[256];
static size_t used, last;

__attribute__((alloc_size(1), noinline)) void *arena_take(size_t size) {
  last = (size + 15) / 16 * 16;
  used += last;
  return arena + used - last;
}

size_t arena_block_size(void *block) { return last; }

void *take_tagged(size_t size) {
  char *block = arena_take(size + 1);
  block[arena_block_size(block) - 1] = 'T';
  return block;
}

int main(int argc, char **argv) {
  take_tagged(argc + 2);
  char *name = arena_take(argc + 2);
  name[2 * argc] = 0; // TRAP: index|span
}
