// Freed strings, closed streams and what strtok still holds.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void (*volatile release)(void *) = free;
static int (*volatile finish)(FILE *) = fclose;
volatile long sink;

int main(void) {
  char *text = strdup("a,b,c"), *rest;
  FILE *stream = tmpfile();
  if (!text || !stream)
    return 1;
  strtok(text, ",");
  rest = text + 2;
  release(text);
  sink = strlen(text);                      // TRAP: live
  sink = fprintf(stream, "%s", text + 1);   // TRAP: live
  sink = strtok(NULL, ",") != NULL;         // TRAP: live
  sink = strsep(&rest, ",") != NULL;        // TRAP: live
  finish(stream);
  sink = ferror(stream);                    // TRAP: live
  finish(stdout);
  sink = puts("closed");                    // TRAP: live
  sink = fputs("closed", stdout);           // TRAP: live
}
