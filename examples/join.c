// Joins a folder and a file name. The buffer has room for both and the terminator, but not for the slash.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *join(const char *folder, const char *name) {
  size_t length = strlen(folder);
  char *path = malloc(length + strlen(name) + 1);
  if (!path)
    return NULL;
  memcpy(path, folder, length);
  if (length > 0 && path[length - 1] != '/')
    path[length++] = '/';
  do
    path[length++] = *name;
  while (*name++);
  return path;
}

int main(int argc, char **argv) {
  char *path = argc == 3 ? join(argv[1], argv[2]) : NULL;
  if (!path)
    return 1;
  puts(path);
  free(path);
  return 0;
}
