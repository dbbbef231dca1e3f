// A `%n` may terminate, through another pointer, the string that the same call then prints.
// CLEAN
#include <stdio.h>

__attribute__((noinline)) void show(signed char *end, const char *text) { printf("%hhn%s\n", end, text); }

int main(void) {
  char text[2] = {'A', 'B'};
  show((signed char *)text + 1, text);
}
