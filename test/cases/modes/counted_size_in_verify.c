// The audit allows the count that the builtin reads.
// CLEAN
#include <stdlib.h>
struct row {
  int count;
  int cells[] __attribute__((counted_by(count)));
};
struct view {
  unsigned char count;
  char *cells __attribute__((counted_by(count)));
};
__attribute__((noinline)) static size_t room(struct row *row, struct view *view, int from) {
  return __builtin_dynamic_object_size(row->cells, 0) + __builtin_dynamic_object_size(&row->cells[from], 0) +
         __builtin_dynamic_object_size(view->cells, 0);
}
int main(int argc, char **argv) {
  struct row *row = malloc(sizeof *row + 2 * sizeof(int));
  if (!row)
    return 1;
  row->count = 2;
  char text[2];
  size_t bytes = room(row, &(struct view){2, text}, argc);
  free(row);
  return bytes != 14;
}
