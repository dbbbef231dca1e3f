// A limit of a smaller type need not be a whole number of steps away.
// FLAGS: -fno-weavec-runtime
#include <stdlib.h>

static void fill_below(int *cursor, char *end) {
  for (; (char *)cursor < end; cursor++)
    *cursor = 1; // NOT-PROVEN: spatial
}

static void fill_through(int *cursor, char *last) {
  for (; (char *)cursor <= last; cursor++)
    *cursor = 1;
}

int main(void) {
  char *bytes = malloc(8);
  if (!bytes)
    return 0;
  fill_below((int *)bytes, bytes + 8);
  fill_through((int *)bytes, bytes + 7);
  free(bytes);
}
