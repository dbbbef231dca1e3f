// The lengths of array parameters run before the body, and before anything that it saves for its checks.
// ALLOW: out-of-bounds
#include <stdlib.h>
#include <string.h>

void copy(const char *text, char out[static strlen(text) + 1]) { strcpy(out, text); }

static size_t row_size(const int *widths, int index, int (*row)[*(widths + index + 1)]) { return sizeof *row; }

static void put(int *cursor, int index, int rest[*cursor++]) { cursor[index] = 7; } // TRAP: object

int main(int argc, char **argv) {
  char out[8];
  int values[4] = {1, 2, 3, 4};
  copy(argc > 5 ? "a" : "abc", out);
  if (strcmp(out, "abc") || row_size(values, argc, NULL) != 3 * sizeof(int))
    abort();
  put(values, -argc, values);
  put(values, argc + 2, values);
  return 0;
}
