// Streams, and pointers that the library keeps or hands out.
#include <dirent.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void closed(FILE *out) {
  fclose(out);
  fputs("late", out); // BUG: use-after-free definite
}
void closed_twice(DIR *folder) {
  closedir(folder);
  closedir(folder); // BUG: double-free definite
}
void standard_stream(void) {
  fclose(stdout);
  puts("late"); // BUG: use-after-free possible
}
char *next_token(char *text) {
  strtok(text, " ");
  free(text);
  return strtok(NULL, " "); // BUG: use-after-free possible
}
void restore_locale(void) {
  char *old = setlocale(LC_ALL, NULL);
  setlocale(LC_ALL, "C");
  setlocale(LC_ALL, old); // BUG: use-after-free possible
}
char environment(void) {
  const char *home = getenv("HOME");
  return home ? home[0] : 0; // TRUSTED: temporal:library-spec
}
