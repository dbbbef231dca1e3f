// CLEAN
// ALLOW: use-after-free
// Streams that are replaced, reopened or only asked about, and a string that outlives its tokens.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  char *text = strdup("a,b,c"), *line = NULL;
  size_t size = 0;
  FILE *stream = fmemopen("one\ntwo\n", 8, "r");
  if (!text || !stream)
    abort();
  for (char *token = strtok(text, ","); token; token = strtok(NULL, ","))
    puts(token);
  free(text);
  char other[] = "d e", *rest;
  puts(strtok(other, " "));
  puts(strtok(NULL, " "));
  while (getline(&line, &size, stream) > 0)
    puts(strtok_r(line, "\n", &rest));
  free(line);
  fclose(stream);
  fflush(NULL);
  fclose(stdout);
  return ferror(stdout);
}
