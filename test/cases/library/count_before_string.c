// A `%n` may change a string that the same call prints later.
#include <stdio.h>

void lengthens(void) {
  char text[16] = "a\0cdefgh", out[4];
  sprintf(out, "a%hhn%s", (signed char *)text + 1, text); // UNRESOLVED: spatial
}

void terminates(void) {
  char text[4] = {'A', 'A', 'A', 'A'};
  printf("%hhn%s\n", (signed char *)text + 3, text); // UNRESOLVED: spatial
}

struct line {
  int count;
  char text[];
};

void lies_before(struct line *line) {
  printf("%n%s", &line->count, line->text); // GUARDED: spatial
}
