// A stale cursor plus the distance to the new block lies in the new block. An index into the old block does not.
// TOOL
#include <stddef.h>
#include <stdlib.h>

struct buffer { char *bytes, *mark; size_t capacity; };

static int grow(struct buffer *buffer) {
  char *old = buffer->bytes, *fresh = realloc(old, buffer->capacity *= 2);
  if (!fresh) abort();
  ptrdiff_t moved = fresh - old;
  int marked = buffer->mark[moved];
  buffer->mark += moved;
  buffer->bytes = fresh;
  return marked;
}

int marked_after_growing(void) {
  char *bytes = calloc(16, 1);
  if (!bytes) return -1;
  struct buffer buffer = {bytes, bytes + 5, 16};
  int marked = grow(&buffer);
  free(buffer.bytes);
  return marked;
}

int marked_after_freeing(struct buffer *buffer) {
  ptrdiff_t offset = buffer->mark - buffer->bytes;
  free(buffer->bytes);
  return buffer->bytes[offset]; // BUG: use-after-free
}
