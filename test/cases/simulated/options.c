// The bug needs two options, a file that is read through its descriptor, and a directory.
// RUN-INPUT: -h
#include <dirent.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *names[8], *last;
static int count;

static void list(const char *path) {
  DIR *directory = opendir(path);
  if (!directory) return;
  for (struct dirent *entry; count < 8 && (entry = readdir(directory));) last = names[count++] = strdup(entry->d_name);
  closedir(directory);
}

static int is_empty(const char *path) {
  struct stat status;
  char byte;
  int descriptor = open(path, O_RDONLY);
  if (descriptor < 0 || fstat(descriptor, &status) != 0) exit(1);
  int empty = S_ISREG(status.st_mode) && read(descriptor, &byte, 1) == 0;
  close(descriptor);
  return empty;
}

int main(int argc, char **argv) {
  int prunes = 0;
  const struct option options[] = {{"prune", no_argument, &prunes, 1}, {0}};
  for (int letter; (letter = getopt_long(argc, argv, "d:h", options, NULL)) != -1;)
    if (letter == 'd') list(optarg);
    else if (letter != 0) return 0;
  while (prunes && count > 0 && is_empty(names[count - 1])) free(names[--count]);
  if (last) puts(last); // BUG: use-after-free possible
}
