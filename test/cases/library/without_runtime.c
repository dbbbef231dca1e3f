// FLAGS: -fno-weavec-runtime
// Checks against extents that have a name need no runtime.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

volatile long sink;

int main(int argc, char **argv) {
  struct { char tag[4]; char rest[60]; int end; } record = {0};
  char word[4], line[8], *block = malloc(argc + 3);
  if (!block)
    return 1;
  memcpy(word, "1234", 3 + argc);
  sink = strlen(word);                          // TRAP: len
  sink = strchr(word, 'x') != NULL;             // TRAP: len
  sink = atoi(word);                            // TRAP: len
  sink = strcmp(word, "12345");                 // TRAP: len
  sink = sprintf(line, "%d", argc * 123456789); // TRAP: len
  sink = snprintf(line, 8 + argc, "%s", argc ? "" : argv[0]); // TRAP: len
  strcpy(block, argc ? "four" : "");            // TRAP: len
  strcpy(record.tag, argc ? "four" : "");       // TRAP: len
  free(block);
}
