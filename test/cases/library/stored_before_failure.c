// RUN-INPUT:
// RUN-INPUT: 1
// RUN-INPUT: 1 2
// RUN-INPUT: 1 2 3
// RUN-INPUT: 1 2 3 4
// A call overflows its buffer and then fails, or overflows it by the first byte of the stand-in's tripwire.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

static volatile size_t claimed = 100;
static void *volatile hidden;

int main(int argc, char **argv) {
  hidden = malloc(4);
  void *buffer = hidden;
  char bytes[] = "abcd\xf8";
  FILE *stream = fmemopen(bytes, 5, "r");
  if (!buffer || !stream)
    abort();
  if (argc == 1)
    sprintf(buffer, "%s%ls", "abcdef", L"\x100"); // TRAP: object
  if (argc == 2)
    swprintf(buffer, claimed, L"abcdef%s", "\377"); // TRAP: object
  if (argc == 3)
    fscanf(stream, "%ls", (wchar_t *)buffer); // TRAP: object
  if (argc == 4)
    fread(buffer, 1, claimed, stream); // TRAP: object
  if (argc == 5)
    memccpy(buffer, bytes, 0xf8, claimed); // TRAP: object
  fclose(stream);
}
