// RUN-INPUT: twice
// RUN-INPUT:
// Lists that are inactive on some paths only.
#include <stdarg.h>
#include <stdio.h>

void repeat(int times, const char *format, ...) {
  va_list list;
  va_start(list, format);
  while (times-- > 0)
    vprintf(format, list); // TRAP: violation
  va_end(list);
}

void sometimes(int start, const char *format, ...) {
  va_list list;
  if (start)
    va_start(list, format);
  vprintf(format, list); // TRAP: violation
}

int main(int argc, char **argv) {
  repeat(argc, "%d", 1);
  sometimes(argc > 1, "%d", 2);
}
