// An error needs every path; one path gives a warning; unknown code gives only a row.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weavec.h>

void consume(char *p);

void always(char *p) {
  free(p);
  p[0] = 1; // BUG: use-after-free definite
}
void sometimes(char *p, int c) {
  if (c) free(p);
  p[0] = 1; // BUG: use-after-free possible // GUARDED: temporal:may-released
}
void both_arms(char *p, int c) {
  if (c) free(p);
  else free(p);
  p[0] = 1; // BUG: use-after-free definite
}
void same_condition(char *p, int n) {
  if (n == 0) free(p);
  if (n == 0) p[0] = 1; // BUG: use-after-free
}
void in_a_loop(char *p, int n) {
  while (n--) {
    free(p);  // BUG: double-free possible
    p[0] = 0; // BUG: use-after-free definite
  }
}
void after_a_loop(char *p, int n) {
  for (int i = 0; i < n; i++) p[i] = 0;
  free(p);
  p[0] = 1; // BUG: use-after-free definite
}
void after_unknown_code(char *p) {
  consume(p);
  free(p);  // GUARDED: temporal:unknown-callee
  p[0] = 1; // BUG: use-after-free definite
}
void in_unsafe_code(char *p) {
  WEAVEC_UNSAFE {
    free(p);
    p[0] = 1; // BUG: use-after-free definite
  }
}
void each_line(FILE *in) {
  char *line = malloc(80);
  if (!line) return;
  while (fgets(line, 80, in)) { // BUG: use-after-free possible
    puts(line);
    free(line); // BUG: double-free possible
  }
}
int forgotten_return(char *p) {
  if (strlen(p) > 8) {
    fputs("too long\n", stderr);
    free(p);
  }
  return p[0]; // BUG: use-after-free possible
}
int error_path(const char *path) {
  char *copy = strdup(path);
  if (!copy) return -1;
  FILE *file = fopen(copy, "r");
  if (!file) {
    free(copy);
    goto out;
  }
  fclose(file);
out:
  free(copy); // BUG: double-free possible
  return 0;
}
void printed(char *p) {
  free(p);
  printf("%s\n", p); // BUG: use-after-free definite
}
