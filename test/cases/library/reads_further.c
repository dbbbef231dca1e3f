// RUN-INPUT:
// RUN-INPUT: 1
// RUN-INPUT: 1 2
// These read on past a difference, past the digits of a number, and past the struct that they are given.
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>
#include <time.h>
static void *volatile hidden;
static char *unterminated(const char *text) {
  hidden = malloc(8);
  memcpy(hidden, text, 8);
  return hidden;
}
int main(int argc, char **argv) {
  if (argc == 1) return strverscmp(unterminated("a1234567"), "a2234567890"); // TRAP: object
  if (argc == 2) return strtod(unterminated("nan(abcd"), NULL) > 1;          // TRAP: object
  char out[64];
  struct tm time = {.tm_zone = unterminated("abcdefgh")};
  return strftime(out, sizeof out, "%Z", &time); // TRAP: object
}
