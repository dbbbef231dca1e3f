// A wrapper tells its caller how large the block really is.
// CLEAN
// FLAGS: -fno-weavec-runtime
#include <malloc.h>

static char *take(size_t size, size_t *room) {
  char *block = malloc(size);
  *room = malloc_usable_size(block);
  return block;
}

int main(void) {
  size_t room;
  char *block = take(5, &room);
  if (block)
    block[room - 1] = 1;
  free(block);
  return 0;
}
