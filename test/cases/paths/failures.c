// Error paths that a caller repeats or ignores, and results that are not the caller's to free.
// TOOL
// FLAGS: -Wno-weavec-leak
#define _GNU_SOURCE
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct reader {
  char *line;
  FILE *file;
};
static int refill(struct reader *reader) {
  if (fgets(reader->line, 80, reader->file)) return 0;
  free(reader->line);
  return -1;
}
static int emit(char *text, FILE *file) {
  if (fputs(text, file) >= 0) return 0;
  free(text);
  return -1;
}
void failure_ignored(char *text, FILE *file) {
  emit(text, file);
  free(text); // BUG: double-free possible
}
void failure_heeded(char *text, FILE *file) {
  if (emit(text, file) == 0) free(text);
}
void clean_up_repeated(struct reader *reader) {
  while (refill(reader) == 0) puts(reader->line);
  free(reader->line); // BUG: double-free
}
int closed_twice(FILE *file, const char *from, const char *to) {
  if (fputs("end", file) < 0 || fclose(file) != 0 || rename(from, to) != 0) {
    fclose(file); // BUG: double-free possible
    return -1;
  }
  return 0;
}
char formatted_or_not(int number) {
  char *text;
  if (asprintf(&text, "%d", number) < 0) perror("asprintf");
  return *text; // BUG: use-of-uninitialized possible
}

static char empty[1];
static char *copy_of(const char *text) { return *text ? strdup(text) : empty; }
void sentinel_freed(const char *text) {
  char *copy = copy_of(text);
  if (!copy) return;
  free(copy); // BUG: invalid-release possible
}
void sentinel_spared(const char *text) {
  char *copy = copy_of(text);
  if (copy != empty) free(copy);
}
void mapping_freed(size_t size) {
  void *pages = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages != MAP_FAILED) free(pages); // BUG: mismatched-release
}

void directory_outlives_its_path(char *path) {
  char *directory = dirname(path);
  free(path);
  puts(directory); // BUG: use-after-free possible
}
void name_freed(const char *path) {
  char *copy = strdup(path);
  if (copy) free(basename(copy)); // BUG: invalid-release possible
}
