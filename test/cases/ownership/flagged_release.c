// A callee that frees a field only when a flag says so leaves it alone otherwise, though it also accepts null.
#include <stdlib.h>

struct result {
  int *data;
};

void discard(struct result *result, int with_data) {
  if (!result) return;
  if (with_data && result->data) free(result->data);
  free(result);
}

int keeps_data(struct result *result) {
  int *data = result->data;
  discard(result, 0);
  return *data;
}

int loses_data(struct result *result) {
  int *data = result->data;
  discard(result, 1);
  return *data; // BUG: use-after-free
}
