// The cursor that strsep advanced is freed.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  char *line = strdup("a,b,c"), *start = line;
  if (!line) return 1;
  puts(strsep(&line, ","));
#ifdef BUG
  free(line); // FAULT
#else
  free(start);
#endif
}
