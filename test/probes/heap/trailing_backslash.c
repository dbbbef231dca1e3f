// Unescaping steps over the terminator after a final backslash.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t unescaped_length(const char *s) {
  size_t n = 0;
  while (*s) { // FAULT
#ifdef BUG
    if (*s == '\\') s++;
#else
    if (*s == '\\' && s[1]) s++;
#endif
    s++, n++;
  }
  return n;
}

int main(int argc, char **argv) {
  char *arg = strdup(argc > 1 ? argv[1] : "dir\\ a\\");
  if (!arg) return 1;
  printf("%zu\n", unescaped_length(arg));
  free(arg);
}
