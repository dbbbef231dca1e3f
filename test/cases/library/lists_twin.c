// CLEAN
// Lists that are copied, started again, shared by address or started under a condition that is tested again.
#include <stdarg.h>
#include <stdio.h>

static int next(va_list *list) { return va_arg(*list, int); }

static void twice(const char *format, va_list list) {
  va_list copy;
  va_copy(copy, list);
  vprintf(format, copy);
  va_end(copy);
  vprintf(format, list);
}

static void say(int skip, const char *format, ...) {
  va_list list;
  for (int round = 0; round < 2; round++) {
    va_start(list, format);
    if (skip)
      next(&list);
    twice(format, list);
    va_end(list);
  }
}

static void maybe(int wanted, const char *format, ...) {
  va_list list;
  if (wanted)
    va_start(list, format);
  puts("between");
  if (wanted) {
    vprintf(format, list);
    va_end(list);
  }
}

int main(int argc, char **argv) {
  say(0, "%d\n", 1);
  say(1, "%s\n", 1, "two");
  maybe(argc, "%s\n", "three");
}
