// A field is not counted if a pair of stores can be left half done, or can mix with another, or cuts the count.
// CLEAN
// FLAGS: -fno-weavec-runtime -w
#include <setjmp.h>
#include <stdlib.h>

static jmp_buf landing;
static void *allocate(size_t size) {
  if (size == 1)
    longjmp(landing, 1);
  return malloc(size);
}

static struct left { char *bytes; size_t count; } left;
static void resize(struct left *buffer, size_t count) {
  buffer->count = count;
  buffer->bytes = allocate(count);
}

static struct mixed { char *bytes; size_t count; } mixed;
static void make_both(struct mixed *one, struct mixed *other, size_t count, size_t other_count) {
  one->bytes = malloc(count);
  other->bytes = malloc(other_count);
  other->count = other_count;
  one->count = count;
}

struct cut { char *bytes; int count; };
void make_cut(struct cut *buffer, size_t count) {
  buffer->bytes = malloc(count);
  buffer->count = count;
}
char third(struct cut *buffer) { return buffer->bytes[2]; } // UNRESOLVED: spatial

int main(int argc, char **argv) {
  resize(&left, 8);
  if (!setjmp(landing))
    resize(&left, argc);
  left.bytes[5] = 1;
  make_both(&mixed, &mixed, argc, 8);
  mixed.bytes[5] = 1;
}
