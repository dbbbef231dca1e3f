// A pointer is null because a call has failed, and is used all the same.
// UNITS: null_on_failure.unit.c
// ALLOW: leak
#include <stdio.h>
#include <stdlib.h>

struct reader { char *buffer; int line; };
int line_of(const struct reader *reader);
int line_or_zero(const struct reader *reader);

static void destroy(struct reader *reader) {
  free(reader->buffer);
  free(reader);
}
void jumps_past(FILE *input) {
  struct reader *reader = NULL;
  if (fgetc(input) < 0) goto done;
  reader = calloc(1, sizeof *reader);
  if (!reader) return;
  reader->line = 1;
done:
  destroy(reader); // BUG: null-dereference possible
}
void closes_nothing(const char *name) {
  FILE *file = fopen(name, "r");
  if (!file) goto done;
  fgetc(file);
done:
  fclose(file); // BUG: null-dereference possible
}
int literal(void) {
  return line_or_zero(NULL) + line_of(NULL); // BUG: null-dereference possible
}

void complain(void);
void may_not_return(const char *name) {
  FILE *file = fopen(name, "r");
  if (!file) complain();
  fclose(file);
}
void flagged(const char *name, const int *opened) {
  FILE *file = fopen(name, "r");
  if (file) fgetc(file);
  if (*opened) fclose(file);
}
void defensive(struct reader *reader) {
  if (reader) reader->line = 0;
  destroy(reader);
}
