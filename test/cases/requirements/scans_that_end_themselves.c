// A scan that may store its own terminator asks its callers for none.
// FLAGS: -fno-weavec-runtime
// CLEAN
#include <string.h>

static char shared[4] = {1, 2, 3, 4};

static void by_alias(char *text, char *last) {
  for (; *text; text++)
    *last = 0;
}

static void by_index(char *text, int last) {
  for (int index = 0; text[index]; index++)
    text[last] = 0;
}

static void by_name(char *text) {
  for (; *text; text++)
    shared[3] = 0;
}

static void cut(char *text) { text[1] = 0; }

static void by_callee(char *text) {
  for (; *text; text++)
    cut(text);
}

static void by_library(char *text) {
  for (; *text; text++)
    strcpy(text + 1, "");
}

int main(void) {
  char a[4] = {1, 2, 3, 4}, b[4] = {1, 2, 3, 4}, c[4] = {1, 2, 3, 4}, d[4] = {1, 2, 3, 4};
  by_alias(a, a + 3);
  by_index(b, 3);
  by_name(shared);
  by_callee(c);
  by_library(d);
  return 0;
}
