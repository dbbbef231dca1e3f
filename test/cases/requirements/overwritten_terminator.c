// Callers vouch for a terminator only until the callee may have overwritten it.
// FLAGS: -fno-weavec-runtime
#include <string.h>

static void copy(char *to, const char *from) {
  while (*from) { // NOT-PROVEN: spatial
    *to++ = 'x';
    from++;
  }
}

static size_t measure_twice(char *text, char *other) {
  size_t before = strlen(text); // PROVEN: spatial
  *other = 'x';
  return before + strlen(text); // NOT-PROVEN: spatial
}

static size_t cut(char *text, char *other) {
  size_t before = strlen(text);
  *other = 0;
  return before + strlen(text); // PROVEN: spatial
}

static int count(const char *text) {
  int seen[1] = {0};
  for (; *text; text++) // PROVEN: spatial
    seen[0]++;
  return seen[0];
}

size_t use(char *text, char *other) {
  copy(other, text);
  return measure_twice(text, other) + cut(text, other) + count(text);
}
