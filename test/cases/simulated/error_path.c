// When an allocation fails, the callee frees what its caller frees again. A shared empty string is freed too.
// TOOL
#include <stdlib.h>
#include <string.h>

struct row { char *cells[4]; int count; };
static char empty[1];

static int fill(struct row *row, const char *line) {
  for (row->count = 0; row->count < 4 && *line; row->count++) {
    size_t length = strcspn(line, ",");
    row->cells[row->count] = length ? strndup(line, length) : empty;
    if (!row->cells[row->count]) {
      for (int i = 0; i < row->count; i++) free(row->cells[i]);
      return -1;
    }
    line += length + (line[length] == ',');
  }
  return 0;
}

static void clear(struct row *row) {
  while (row->count > 0) free(row->cells[--row->count]); // BUG: double-free possible
}

static void clear_backwards(struct row *row) {
  for (int i = row->count; i-- > 0;) free(row->cells[i]); // BUG: invalid-release possible
}

int main(void) {
  struct row row;
  fill(&row, "a,b,c");
  clear(&row);
  if (fill(&row, ",") == 0) clear_backwards(&row);
}
