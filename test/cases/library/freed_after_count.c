// A `%n` may change a string's length, but not whether it is live. In a wrapper's format it does the same.
// FLAGS: -w
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../stack/opaque.h"

__attribute__((noinline)) void show(int *count, const char *text) {
  printf("a%n%s\n", count, text); // TRAP: live|object
}

static void say(const char *format, ...) {
  va_list list;
  va_start(list, format);
  vprintf(format, list);
  va_end(list);
}

void unterminate(void) {
  char text[4] = "abc";
  say("a%hhn%s\n", text + 3, text); // UNRESOLVED: spatial
}

int main(void) {
  int count;
  char *volatile text = strdup("secret");
  free(text);
  show(&count, launder(text));
}
