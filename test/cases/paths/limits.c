// A test, or a call's capacity, lets through one more than fits.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct stack { int count, items[8], spare; };

int push(struct stack *stack, int item) {
  if (stack->count > 8) return -1;
  stack->items[stack->count++] = item; // BUG: out-of-bounds possible
  return 0;
}
int copy(const char *text) {
  char name[16];
  if (strlen(text) > sizeof name) return -1;
  return puts(strcpy(name, text)); // BUG: out-of-bounds possible
}
int receive(int from) {
  char line[64];
  ssize_t count = read(from, line, sizeof line);
  if (count < 0) return -1;
  line[count] = 0; // BUG: out-of-bounds possible
  return puts(line);
}

static void show(const char *text) {
  char shown[50] = "";
  memcpy(shown, text, strlen(text));
  puts(shown);
}
void too_long(void) {
  char text[100];
  memset(text, 'a', 99);
  text[99] = 0;
  show(text); // BUG: out-of-bounds possible
}

int excluded(const struct stack *stack, int index) {
  return index > 8 || index == 8 ? 0 : stack->items[index];
}
int is_valid(int index);
int asked(const struct stack *stack, int index) {
  return index <= 8 && is_valid(index) ? stack->items[index] : 0;
}
const int *end_of(const struct stack *stack, int index) {
  return index > 8 ? NULL : &stack->items[index];
}
int last_of(const struct stack *stack) {
  return stack->count > 8 ? 0 : stack->items[stack->count - 1];
}

// The test may be of the count as another type, or of something computed from it.
int tested_as_int(int file) {
  char text[50];
  int length = read(file, text, sizeof text);
  if (length <= 0 || length == sizeof text) return -1;
  text[length] = 0;
  return text[0];
}

int tested_as_unsigned(int file) {
  char text[50];
  int length = read(file, text, sizeof text);
  if ((unsigned)length >= sizeof text) return -1;
  text[length] = 0;
  return text[0];
}

int tested_against_variable(int file, int room) {
  char text[50];
  int length = read(file, text, sizeof text);
  if (length < 0 || length >= room) return -1;
  text[length] = 0;
  return text[0];
}

int untested_as_int(int file) {
  char text[50];
  int length = read(file, text, sizeof text);
  if (length < 0) return -1;
  text[length] = 0; // BUG: out-of-bounds possible
  return text[0];
}

void *malloc(size_t);
char *generous_limit(const char *text) {
  char *name = malloc(24);
  if (name) snprintf(name, 1000, "%s", text);
  return name;
}

char *long_text(void) {
  char text[100] = {0};
  memset(text, 'x', 99);
  text[99] = 0;
  char *name = malloc(24);
  if (name) snprintf(name, 100, "%s", text); // BUG: out-of-bounds possible
  return name;
}
