// CLEAN
// FLAGS: -fno-weavec-runtime
// Scans that stop in time, and formatting that just fits.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void say(const char *format, ...) {
  char line[8];
  va_list list;
  va_start(list, format);
  printf("%d ", vsprintf(line, format, list));
  puts(line);
  va_end(list);
}

int main(int argc, char **argv) {
  char word[4], line[8];
  memcpy(word, "12,4", 3 + argc);
  printf("%d %d %d %zu ", *strchr(word, '4'), atoi(word), strcmp(word, "13") < 0, strcspn(word, ",;"));
  printf("%d %zu %.4s\n", memchr(word, ',', 99) != NULL, strspn(word, "0123456789"), word);
  printf("%d ", sprintf(line, "%d", argc++ * 1234567));
  say("%s", line);
  return argc;
}
