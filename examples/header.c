// The error path frees the buffer, and then reads it for its message.
#include <stdio.h>
#include <stdlib.h>

int skip_header(FILE *file) {
  char *header = malloc(64);
  if (!header)
    return -1;
  if (fread(header, 1, 64, file) != 64) {
    free(header);
    fprintf(stderr, "short header, starting with %c\n", header[0]);
    return -1;
  }
  free(header);
  return 0;
}
