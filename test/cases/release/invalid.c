// Only the start of a heap block may be freed, and only by its own family.
#include <alloca.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char table[16];
struct record { long id; char name[8]; };

void local(void) {
  char buffer[8], *p = buffer;
  free(p); // BUG: invalid-release definite
}
void global(void) {
  char *p = table;
  free(p); // BUG: invalid-release definite
}
void literal(int named) {
  char *p = named ? strdup("x") : "default";
  free(p); // BUG: invalid-release possible
}
void from_alloca(void) {
  void *p = alloca(8);
  free(p); // BUG: invalid-release definite
}
void environment(void) {
  free(getenv("HOME")); // BUG: invalid-release
}
void past_the_start(void) {
  char *p = malloc(8);
  if (p) free(p + 4); // BUG: invalid-release definite
}
void trimmed(const char *text) {
  char *p = strdup(text);
  if (!p) return;
  while (*p == ' ') p++;
  free(p); // BUG: invalid-release possible
}
void searched(const char *text) {
  char *p = strdup(text);
  if (p) free(strchr(p, ':')); // BUG: invalid-release possible
}
static void destroy(struct record *r) { free(r); }
void through_a_callee(void) {
  struct record r = {0};
  destroy(&r); // BUG: invalid-release definite
}
void stream_freed(void) {
  FILE *file = tmpfile();
  free(file); // BUG: mismatched-release definite
}
void pipe_closed(void) {
  FILE *child = popen("true", "r");
  if (child) fclose(child); // BUG: mismatched-release definite
}
