// The optimiser must not take the contents of a new block for undefined.
#include <stdlib.h>

struct node {
  const int *value;
};
static const int seven = 7;

int main(int count, char **arguments) {
  struct node *node = malloc(sizeof *node);
  if (!node)
    return 1;
  if (count > 5)
    node->value = &seven;
  return *node->value - 7; // TRAP: nonnull
}
