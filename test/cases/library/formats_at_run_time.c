// FLAGS: -Wno-format-security
// A format that is known only at run time is read as the call will read it.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *volatile formats[] = {"%d %d", "%s", "%2$s", "%ln", "%s!"};

void say(const char *format, ...) {
  va_list list;
  va_start(list, format);
  vprintf(format, list); // TRAP: object
  va_end(list);
}

void overlap(char *line, const char *text) {
  snprintf(line, 32, "<%s>", text); // TRAP: disjoint
}

int main(int argc, char **argv) {
  char tag[4], line[32] = "some text";
  int count[1];
  memcpy(tag, "abcd", 4);
  printf(formats[0], argc);       // TRAP: violation
  printf(formats[1], argc - 1);   // TRAP: violation
  printf(formats[2], argc, tag);  // TRAP: object
  printf(formats[3], count);      // TRAP: object
  say("%s", tag);
  say(formats[0], argc);          // TRAP: violation
  overlap(line, line + 5);
}
