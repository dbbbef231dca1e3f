// Argument lists that are not active.
#include <stdarg.h>
#include <stdio.h>

static void consume(const char *format, va_list list) { vprintf(format, list); }

void unstarted(const char *format, ...) {
  va_list list;
  vprintf(format, list); // BUG: invalid-argument-list definite
}
void ended(const char *format, ...) {
  va_list list;
  va_start(list, format);
  va_end(list);
  vprintf(format, list); // BUG: invalid-argument-list definite
}
void consumed_by_callee(const char *format, ...) {
  va_list list;
  va_start(list, format);
  consume(format, list);
  consume(format, list); // BUG: invalid-argument-list definite
  va_end(list);
}
int taken_from_consumed(const char *format, va_list list) {
  vprintf(format, list);
  return va_arg(list, int); // BUG: invalid-argument-list definite
}
void copied_too_late(const char *format, va_list list) {
  va_list copy;
  vprintf(format, list);
  va_copy(copy, list); // BUG: invalid-argument-list definite
  va_end(copy);
}
void ended_twice(const char *format, ...) {
  va_list list;
  va_start(list, format);
  va_end(list);
  va_end(list); // BUG: invalid-argument-list possible
}
