// A wrapper's callers cannot answer for a string that it may change first, and a count elsewhere spares no guard.
// FLAGS: -w
// RUN-INPUT:
// RUN-INPUT: count
// RUN-INPUT: later count
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char shared[4];

static void say(const char *format, ...) {
  va_list list;
  va_start(list, format);
  shared[3] = 'x';
  vprintf(format, list); // GUARDED: spatial // TRAP: object
  va_end(list);
}

__attribute__((noinline)) void show(char **name) {
  int column;
  printf("name: %n%s\n", &column, *name); // TRAP: object
}

__attribute__((noinline)) void show_and_count(char **name) {
  int column;
  signed char width;
  printf("name: %n%s%hhn\n", &column, *name, &width); // TRAP: object
}

int main(int argc, char **argv) {
  char *volatile name = memset(malloc(8), 'a', 8);
  strcpy(shared, "abc");
  if (argc > 2)
    show_and_count((char **)&name);
  else if (argc > 1)
    show((char **)&name);
  else
    say("%s\n", shared);
}
