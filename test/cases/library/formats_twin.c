// CLEAN
// FLAGS: -Wno-string-plus-int -Wno-format-extra-args
// Formats that look wrong and are not.
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

const char *volatile formats[] = {"%2$.*1$s|%3$Lg|%%\n", "%d %d %s"};

void say(const char *format, ...) {
  va_list list;
  va_start(list, format);
  vprintf(format, list);
  va_end(list);
}

void within(char *line, const char *text) { snprintf(line, 32, "<%s>", text); }

int main(int argc, char **argv) {
  char tag[4], line[32] = {0}, small[2];
  int count, numbers[2];
  memcpy(tag, "abcd", 4);
  printf("%.4s %.*s %s %hhd %c %ls%n\n", tag, argc, tag, argv[argc], (char)argc, 'x', L"wide", &count);
  printf(formats[0], 4, tag, 1.5L);
  say("%.4s %zu %f %p\n", tag, sizeof tag, 1.0f, NULL, "extra");
  strcpy(line + 20, "far");
  within(line, line + 20);
  sprintf(small, "%d", argc);
  printf("%s %s %d\n", line, small, snprintf(NULL, 0, "%d", count));
  // The last conversions never run.
  printf("%d", sscanf("1 2", formats[1], numbers, numbers + argc, argv[argc]));
  for (int index = 0; sscanf("3 4" + (index < 2 ? 2 * index : 3), "%d", &numbers[index]) == 1; index++)
    printf(" %d", numbers[index]);
}
