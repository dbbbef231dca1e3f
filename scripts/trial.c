// Compiled at the end of each build. Whatever the compiler does for this file goes into V8's code cache,
// so it holds a little of everything that ordinary C does.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct entry {
  struct entry *next;
  size_t length;
  unsigned flags : 3;
  char *text;
};

static const char *const names[] = {"one", "two", "three"};
static struct entry *entries;

static struct entry *add(const char *text) {
  struct entry *entry = calloc(1, sizeof *entry);
  if (!entry)
    return NULL;
  entry->length = strlen(text);
  entry->text = malloc(entry->length + 1);
  if (entry->text == NULL)
    goto failed;
  memcpy(entry->text, text, entry->length + 1);
  entry->next = entries;
  return entries = entry;
failed:
  free(entry);
  return NULL;
}

static unsigned digest(const char *bytes, size_t count) {
  unsigned sum = 0;
  for (size_t i = 0; i < count && bytes[i]; i++)
    sum = (sum << 5) ^ (bytes[i] & 0x7f) % 31;
  return sum;
}

void visit(void (*visitor)(struct entry *)) {
  while (entries) {
    struct entry *next = entries->next;
    visitor(entries);
    entries = next;
  }
}

static void release(struct entry *entry) {
  free(entry->text);
  free(entry);
}

int main(int argc, char **argv) {
  char line[32] = {0};
  struct entry *entry = add(argc > 1 ? argv[1] : names[argc % 3]);
  switch (entry ? *entry->text : 0) {
  case 0:
    return 1;
  default:
    snprintf(line, sizeof line, "%s %u", entry->text, digest(entry->text, entry->length));
  }
  visit(release);
  return puts(line) < 0;
}
