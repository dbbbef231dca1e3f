// What `strlcpy` returns is not what it wrote, so its buffer is still zeroed.
// UNITS: length_of_the_source.unit.c
#include <stdlib.h>
#include <string.h>

size_t strlcpy(char *, const char *, size_t);
char text[501], out[1000];

__attribute__((noinline)) static void dirty(void) {
  volatile char bytes[4000];
  for (int index = 0; index < 4000; index++)
    bytes[index] = 'Z';
}

__attribute__((noinline)) static void copy(void) {
  char buffer[1000];
  size_t length = strlcpy(buffer, text, 8);
  memcpy(out, buffer, length); // NEUTRALISED: zero-init
}

int main(void) {
  memset(text, 'a', 500);
  dirty();
  copy();
  if (memchr(out, 'Z', sizeof out))
    abort();
  return 0;
}
