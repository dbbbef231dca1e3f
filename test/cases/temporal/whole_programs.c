// Bugs that show only when the callers' values are followed into their callees.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct named { char *name; int id; };
static int *observers[4], observer_count;

static void observe(int *counter) { observers[observer_count++] = counter; }
static void notify(void) {
  for (int i = 0; i < observer_count; i++) ++*observers[i];
}
void copied_bytes(void) {
  struct named a = {strdup("a"), 1}, b;
  memcpy(&b, &a, sizeof b);
  free(a.name);
  free(b.name); // BUG: double-free
}
void survives_growth(void) {
  char **list = malloc(sizeof *list);
  if (!list) return;
  char *first = list[0] = strdup("a");
  char **longer = realloc(list, 4 * sizeof *list);
  if (!longer) abort();
  free(longer[0]);
  free(first); // BUG: double-free
}
void line_buffer(FILE *in) {
  char *line = NULL;
  size_t size = 0;
  while (getline(&line, &size, in) > 0) free(line); // BUG: use-after-free possible
}
void stream_buffer(FILE *out, char *buffer) {
  setvbuf(out, buffer, _IOFBF, 512);
  free(buffer);
  fputs("late", out); // BUG: use-after-free possible
}
void environment_entry(int level) {
  char entry[32];
  snprintf(entry, sizeof entry, "LEVEL=%d", level);
  putenv(entry); // BUG: lifetime-too-short possible
}
int main(int argc, char **argv) {
  int *counter = calloc(1, sizeof *counter);
  if (!counter) return 1;
  observe(counter);
  free(counter);
  notify();      // BUG: use-after-free
  free(argv[0]); // BUG: invalid-release possible
}
