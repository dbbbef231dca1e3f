// Input, truncated output and bounded copies leave no terminator and no more bytes than they say.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

volatile size_t sink;

int main(int argc, char **argv) {
  int ends[2];
  if (pipe(ends) != 0 || write(ends[1], "0123456789abcdef", 16) != 16)
    return 1;
  char text[8], line[8];
  if (read(ends[0], text, sizeof text) < 0)
    return 1;
  sink = strlen(text); // TRAP: len
  int count = snprintf(line, sizeof line, "%d is too long", argc);
  sink = write(ends[1], line, count); // TRAP: len
  strncpy(line, argc ? "overflowing" : "", sizeof line);
  sink = strlen(line); // TRAP: len
}
