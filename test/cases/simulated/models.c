// The simulation gets to the last line only if it agrees with the real library and the real compiler on every line before.
#define _GNU_SOURCE
#include <assert.h>
#include <ctype.h>
#include <libgen.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct pair { short low; unsigned flag : 1; int step : 4; long high; };
static const char greeting[] = "Hello, world";
static struct pair pairs[] = {{3, 1, -2, 1L << 60}, {-1, 0, 7, 5}, {2, 1, 0, -9}};
static jmp_buf recovery;

static struct pair swapped(struct pair pair) { return (struct pair){(short)pair.high, !pair.flag, pair.step, pair.low}; }
static int by_low(const void *a, const void *b) { return ((const struct pair *)a)->low - ((const struct pair *)b)->low; }
static void give_up(int depth) { depth ? give_up(depth - 1) : longjmp(recovery, 7); }
static int recovered(void) {
  switch (setjmp(recovery)) {
  case 0: give_up(3);
  case 7: return 1;
  }
  return 0;
}

static void numbers(int count) {
  int squares[count];
  for (int i = 0; i < count; i++) squares[i] = i * i;
  assert(squares[count - 1] == 9 && &squares[3] - squares == 3 && (uintptr_t)squares % 4 == 0);
  struct pair first = swapped(pairs[0]), second = swapped(pairs[1]);
  assert(second.high == -1 && first.step == -2 && pairs[0].high >> 59 == 2);
  assert((unsigned char)pairs[1].low == 255 && pairs[2].high / 2 == -4 && (uint64_t)pairs[2].high % 10 == 7);
  qsort(pairs, 3, sizeof *pairs, by_low);
  assert(pairs[0].step == 7 && bsearch(&(struct pair){2}, pairs, 3, sizeof *pairs, by_low) == &pairs[1]);
  assert(recovered());
}

static void strings(void) {
  char text[40] = "  a=12;;bc=0x1f", word[8], *rest, *end;
  int number, used;
  assert(strlen(greeting) == 12 && strchr(greeting, 'w') - greeting == 7 && !strstr(greeting, "World"));
  assert(isspace(text[0]) && !isalpha(text[3]) && ispunct(text[3]) && toupper(text[2]) == 'A');
  assert(sscanf(text, " %7[a-c]=%1d%n", word, &number, &used) == 2 && number == 1 && used == 5);
  assert(strcmp(strtok_r(text, "; ", &rest), "a=12") == 0 && strcmp(strtok_r(NULL, ";=", &rest), "bc") == 0);
  assert(strtol(rest, &end, 0) == 31 && !*end && strsep(&rest, "x") && atoi(rest) == 1 && !strtok(end, ";"));
  assert(snprintf(text, 12, "%-3s|%03d|%.*s%c", "a", -7, 2, greeting, '!') == 11 && !strcmp(text, "a  |-07|He!"));
  assert(snprintf(text, 12, "%X", 0xABu) == 2 && !strcmp(text, "AB"));
  assert(!strcmp(dirname(strcat(strcpy(text, "/usr/"), "lib/x")), "/usr/lib") && strncasecmp(text, "/USR.", 4) == 0);
}

static void streams(void) {
  FILE *file = tmpfile();
  char *line = NULL, start[4];
  size_t capacity = 0;
  assert(file && fprintf(file, "%s\n%zu", greeting, sizeof greeting) == 15 && ftell(file) == 15);
  rewind(file);
  assert(fgets(start, sizeof start, file) && ungetc(fgetc(file), file) == 'l' && getline(&line, &capacity, file) == 10);
  assert(fscanf(file, "%zu", &capacity) == 1 && capacity == 13 && fgetc(file) == EOF && feof(file));
  fclose(file);
  free(line);
}

int main(void) {
  char *blocks[16] = {0};
  numbers(4);
  strings();
  streams();
  for (int i = 0; i < 16; i++) blocks[i] = calloc(1, 1);
  // This uses up the one guess that a finding may rest on.
  if (atof("1.5") > 1) free(blocks[pairs[2].low]);
  return *blocks[strspn(greeting, "eHl") - 1]; // BUG: use-after-free possible // TRAP: live
}
