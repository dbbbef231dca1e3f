// A test of the call that consumed a list stands between the cause and the fault, as any other test does.
#include <stdarg.h>
#include <stdio.h>

int log_line(const char *format, va_list arguments) {
  char line[100];
  int length = vsnprintf(line, sizeof line, format, arguments);
  if (length < 0) vfprintf(stderr, format, arguments); // BUG: invalid-argument-list possible
  return length;
}
