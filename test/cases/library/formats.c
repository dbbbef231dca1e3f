// FLAGS: -Wno-format
// Literal formats whose arguments do not fit, directly and through the program's own wrappers.
#include <stdarg.h>
#include <stdio.h>

struct point { short x, y; };
int verbose;

static void say_list(FILE *to, const char *format, va_list list) { vfprintf(to, format, list); }
static void say(const char *format, ...) {
  va_list list;
  va_start(list, format);
  say_list(stderr, format, list);
  va_end(list);
}
static void trace(const char *format, ...) {
  va_list list;
  va_start(list, format);
  if (verbose)
    vprintf(format, list);
  va_end(list);
}

void direct(int number, long large, struct point *point, const char *text) {
  printf("%s", number);          // BUG: format-mismatch definite
  printf("%d %d", number);       // BUG: out-of-bounds definite
  printf("%n", 1.0);             // BUG: format-mismatch definite
  printf("%d", large);           // BUG: format-mismatch possible
  printf("%f", number);          // BUG: format-mismatch possible
  printf("%*d", large, number);  // BUG: format-mismatch possible
  sscanf(text, "%d", number);    // BUG: format-mismatch definite
  sscanf(text, "%d", &point->x); // BUG: format-mismatch definite
  printf("%Y", number);          // GUARDED: spatial:inexpressible
}

void wrapped(int number) {
  say("%s", number);   // BUG: format-mismatch definite
  say("%d %s", 1);     // BUG: out-of-bounds definite
  trace("%s", number); // BUG: format-mismatch possible
  say("%d", number);
}
