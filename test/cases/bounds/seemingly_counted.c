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

BUFFER(copied);
void make_copied(struct copied *buffer, struct copied *copy, size_t count) {
  buffer->bytes = malloc(count);
  *copy = *buffer;
  buffer->count = count;
  buffer->bytes = 0;
}
ITEM(copied) // UNRESOLVED: spatial

struct tagged { char *bytes; unsigned tag, count; };
void make_tagged(struct tagged *buffer, unsigned count, unsigned *words) {
  buffer->bytes = malloc(count);
  buffer->count = count;
  __builtin_memcpy(&buffer->tag, words, 2 * sizeof *words);
}
ITEM(tagged) // UNRESOLVED: spatial

BUFFER(listed);
static void clobber(int unused, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, unused);
  __builtin_va_arg(list, size_t *)[1] = 64;
  __builtin_va_end(list);
}
void make_listed(struct listed *buffer, size_t count) {
  buffer->bytes = malloc(count);
  buffer->count = count;
  clobber(0, buffer);
}
ITEM(listed) // UNRESOLVED: spatial
