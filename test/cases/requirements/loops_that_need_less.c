// A loop asks its callers only for the bytes that it touches.
// FLAGS: -fno-weavec-runtime
// CLEAN
#include <stdlib.h>

static void clear_low_bytes(int *cursor, int *end) {
  for (; cursor < end; cursor++)
    *(char *)cursor = 0;
}

static void cut_by_cursor(char *text) {
  while (*text) {
    text[1] = 0;
    text++;
  }
}

static void cut_by_index(char *text) {
  for (size_t index = 0; text[index]; index++)
    text[index + 1] = 0;
}

int main(void) {
  int *words = malloc(sizeof(int) + 1);
  if (words)
    clear_low_bytes(words, words + 2);
  free(words);
  char first[4] = {1, 2, 3, 4}, second[4] = {1, 2, 3, 4};
  cut_by_cursor(first);
  cut_by_index(second);
  return first[1] + second[1];
}
