// A conversion that changes the encoding may store zeros, read several bytes for a character, or fail halfway.
// CLEAN
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

static void scan(const char *input, size_t length, const char *format, const wchar_t *wide, size_t size) {
  int ends[2];
  unsigned char *target = malloc(size);
  if (!target || pipe(ends) || write(ends[1], input, length) < 0 || close(ends[1]))
    abort();
  memset(target, 'x', size);
  FILE *stream = fdopen(ends[0], "r");
  if (!stream)
    abort();
  printf("%d", format ? fscanf(stream, format, target, target) : fwscanf(stream, wide, target));
  for (size_t index = 0; index < size; index++)
    printf(" %x", target[index]);
  puts("");
  fclose(stream);
  free(target);
}

int main(void) {
  setlocale(LC_ALL, "C.UTF-8");
  scan("a\303\251", 3, "%9lc", NULL, 8);
  scan("ab\377", 3, "%9lc", NULL, 16);
  scan("ab\377c", 4, "%ls", NULL, 16);
  scan("a\0b c", 5, "%l[^ ]", NULL, 16);
  scan("abc x", 5, "%ls %ls", NULL, 16);
  scan("a\0b c", 5, NULL, L"%s", 4);
  scan("a\303\251", 3, NULL, L"%9c", 3);
}
