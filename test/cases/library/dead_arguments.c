// Freed strings, closed streams and what strtok still holds.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Hides which object is released, so that only the guards can tell.
static void *again(void *pointer) {
  volatile size_t address = (size_t)pointer;
  return (void *)address;
}

volatile long sink;

int main(void) {
  char *text = strdup("a,b,c"), *rest;
  FILE *stream = tmpfile();
  if (!text || !stream)
    return 1;
  strtok(text, ",");
  rest = text + 2;
  free(again(text));
  sink = strlen(text);                      // TRAP: live
  sink = fprintf(stream, "%s", text + 1);   // TRAP: live
  sink = strtok(NULL, ",") != NULL;         // TRAP: live
  sink = strsep(&rest, ",") != NULL;        // TRAP: live
  fclose(again(stream));
  sink = ferror(stream);                    // TRAP: live
  fclose(again(stdout));
  sink = puts("closed");                    // TRAP: live
  sink = fputs("closed", stdout);           // TRAP: live
}
