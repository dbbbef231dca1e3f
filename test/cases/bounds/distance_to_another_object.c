// Adding the distance between two objects to a pointer into one leads into the other.
// CLEAN
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct buffer { char *base, *cursor; };

static void copy(char *to, const char *from, size_t count) {
  ptrdiff_t distance = from - to;
  for (; count--; to++) *to = to[distance];
}

static void grow(struct buffer *buffer) {
  char *larger = malloc(4000);
  if (!larger) abort();
  memcpy(larger, buffer->base, 16);
  ptrdiff_t moved = larger - buffer->base;
  free(buffer->base);
  buffer->base += moved;
  buffer->cursor += moved;
}

int main(void) {
  struct buffer buffer = {calloc(16, 1)};
  char *text = strdup("abc");
  if (!buffer.base || !text) return 1;
  buffer.cursor = buffer.base + 1;
  copy(buffer.base, text, 3);
  grow(&buffer);
  puts(buffer.cursor);
  putchar(text[(intptr_t)buffer.base - (intptr_t)text]);
  free(buffer.base);
  free(text);
}
