// Results that a program tests everywhere but once, and sizes that only a name or a constant tells.
// TOOL
// FLAGS: -Wno-weavec-leak
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct buffer {
  char *bytes;
  size_t used, size;
};
static char *room_for(struct buffer *buffer, size_t count) {
  if (count > buffer->size - buffer->used) return NULL;
  return buffer->bytes + buffer->used;
}
#define PUT(name, text) \
  void name(struct buffer *buffer) { \
    char *room = room_for(buffer, sizeof text); \
    if (room) strcpy(room, text); \
  } \
  char *new_##name(void) { \
    char *copy = malloc(sizeof text); \
    return copy ? strcpy(copy, text) : NULL; \
  }
PUT(yes, "true")
PUT(no, "false")
PUT(nothing, "null")
void comma(struct buffer *buffer) {
  *room_for(buffer, 1) = ','; // BUG: null-dereference possible
}
char *new_comma(void) {
  return strcpy(malloc(2), ","); // BUG: null-dereference possible
}
char value_of(const char *setting) {
  return strchr(setting, '=')[1]; // BUG: null-dereference possible
}
void switched_off(int count) {
  int debug = 0;
  for (int i = 0; i < count; i++)
    if (debug) fputs("round", fopen("log", "a"));
}

void *pool_malloc(void *pool, size_t size);
char *terminated(void *pool, size_t length) {
  char *text = pool_malloc(pool, length);
  if (text) text[length] = 0; // BUG: out-of-bounds possible
  return text;
}
static long fill(int file, char *bytes) { return read(file, bytes, 64); }
long one_short(int file) {
  char bytes[63];
  return fill(file, bytes); // BUG: out-of-bounds possible
}

void *grow_or_exit_realloc(void *block, size_t size);
#define GROW(name) \
  char *name(char *text) { \
    char *grown = grow_or_exit_realloc(text, 8); \
    return grown ? grown : text; \
  }
GROW(first) GROW(second) GROW(third)
void allocator_out_of_sight(char *text) {
  *(char *)grow_or_exit_realloc(text, 8) = 0;
}
