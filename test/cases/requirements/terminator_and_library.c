// The C library can overwrite a terminator through more than its plain buffer arguments.
// FLAGS: -fno-weavec-runtime
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>

static size_t count(char *text, signed char *other) {
  char line[8];
  size_t before = strlen(text);
  snprintf(line, sizeof line, "a%hhn", other);
  return before + strlen(text); // NOT-PROVEN: spatial
}

static size_t print(char *text, char *other) {
  char line[32];
  size_t before = strlen(text);
  snprintf(line, sizeof line, "%p", (void *)other);
  return before + strlen(text); // PROVEN: spatial
}

static size_t scatter(char *text, struct iovec *parts) {
  size_t before = strlen(text);
  readv(0, parts, 1);
  return before + strlen(text); // NOT-PROVEN: spatial
}

static size_t flush(char *text, FILE *in_memory) {
  size_t before = strlen(text);
  fflush(in_memory);
  return before + strlen(text); // NOT-PROVEN: spatial
}

size_t use(char *text, char *other, struct iovec *parts, FILE *in_memory) {
  return count(text, (signed char *)other) + print(text, other) + scatter(text, parts) + flush(text, in_memory);
}
