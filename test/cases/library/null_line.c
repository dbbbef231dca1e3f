#include <stdio.h>
#include <stdlib.h>
int main(void) {
  const char *editor = getenv("WEAVEC_CASE_UNSET");
  printf("editor: %s\n", editor);
  printf("%s\n", editor); // TRAP: nonnull
}
