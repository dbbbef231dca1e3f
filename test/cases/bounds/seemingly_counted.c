// Each pair of stores only looks as if it gave a block the size that its count says.
// FLAGS: -fno-weavec-runtime -w
#include <stdlib.h>

#define BUFFER(name) struct name { char *bytes; size_t count; }
#define ITEM(name) char name##_item(struct name *buffer, size_t index) { return index < buffer->count ? buffer->bytes[index] : 0; }

BUFFER(negative);
void make_negative(struct negative *buffer, int count) {
  buffer->count = count;
  buffer->bytes = malloc(count + 1);
}
ITEM(negative) // UNRESOLVED: spatial

BUFFER(switched) *current;
void *next(void);
void make_switched(size_t count) {
  current->bytes = malloc(count);
  next();
  current->count = count;
}
ITEM(switched) // UNRESOLVED: spatial

BUFFER(aliased);
struct holder { struct aliased *buffer; };
void make_aliased(struct aliased **place, struct holder *holder, struct aliased *other, size_t count) {
  (*place)->bytes = malloc(count);
  holder->buffer = other;
  (*place)->count = count;
}
ITEM(aliased) // UNRESOLVED: spatial

BUFFER(widths);
void make_widths(struct widths *buffer, void *header) {
  buffer->count = (size_t)(unsigned)*(int *)header;
  buffer->bytes = malloc((size_t)(unsigned)*(signed char *)header);
}
ITEM(widths) // UNRESOLVED: spatial

BUFFER(nested);
struct nested *make_inner(struct nested *buffer, size_t count) {
  buffer->count = count;
  buffer->bytes = malloc(count);
  return buffer;
}
void make_outer(struct nested *buffer, size_t count) {
  buffer->count = count;
  make_inner(buffer, 100);
  buffer->bytes = malloc(count);
}
ITEM(nested) // UNRESOLVED: spatial

BUFFER(sound);
void make_sound(struct sound **place, size_t count) {
  (*place)->bytes = malloc(count);
  (*place)->count = count;
}
ITEM(sound) // PROVEN: spatial
