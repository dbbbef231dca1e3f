// What the C library does is the same under its guards.
// CLEAN
// ALLOW: out-of-bounds
#include <printf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static int print(FILE *stream, const struct printf_info *info, const void *const *values) {
  return fprintf(stream, "<%c>", **(const char *const *)values[0]);
}
static int describe(const struct printf_info *info, size_t count, int *types, int *sizes) {
  if (count > 0)
    types[0] = PA_POINTER;
  return 1;
}
volatile size_t many = 10;
int main(void) {
  char *buffer = calloc(1, 8), *name = malloc(24), letter = 'x';
  FILE *file = fmemopen("abcdef", 6, "r");
  if (!buffer || !name || !file)
    abort();
  size_t whole = fread(buffer, 4, many, file);
  printf("%zu %s\n", whole, buffer);
  fclose(file);

  const char *volatile text = "abc";
  snprintf(name, 1000, "%s", text);
  printf("%s %S\n", name, L"wide");
  register_printf_specifier('S', print, describe);
#pragma clang diagnostic ignored "-Wformat"
  printf("%S\n", &letter);
  free(buffer);
  free(name);
}
