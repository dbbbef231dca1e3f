// Prints the nanoseconds that each string call takes, for strings of the length given. Half of the strings fill
// their heap blocks exactly, and half lie in roomy buffers on the stack, as does the destination.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { STRINGS = 8, ROOM = 4096 };

static volatile size_t sink;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

// The caller is opaque, as it is for most string calls in real programs.
#define CALL(name, expression)                                                                               \
  __attribute__((noinline)) size_t call_##name(char *to, const char *a, const char *b, size_t length) {      \
    return (size_t)(expression);                                                                             \
  }
CALL(strlen, strlen(a))
CALL(strcmp, strcmp(a, b))
CALL(strncmp, strncmp(a, b, length))
CALL(strchr, strchr(a, '!'))
CALL(strstr, strstr(a, "z!"))
CALL(strcpy, strcpy(to, a))
CALL(strcat, (to[3] = 0, strcat(to, a)))
CALL(memchr, memchr(a, '!', length))
CALL(memcpy, memcpy(to, a, length))
CALL(snprintf, snprintf(to, ROOM, "%zu: %s", length, a))

#define ROW(name) {#name, call_##name}
static const struct {
  const char *name;
  size_t (*call)(char *, const char *, const char *, size_t);
} CALLS[] = {ROW(strlen), ROW(strcmp), ROW(strncmp), ROW(strchr), ROW(strstr),
             ROW(strcpy), ROW(strcat), ROW(memchr),  ROW(memcpy), ROW(snprintf)};

int main(int argc, char **argv) {
  size_t length = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
  if (length == 0 || length > ROOM - 32)
    return 2;
  char to[ROOM] = "abc", roomy[STRINGS / 2][ROOM] = {{0}}, *strings[STRINGS];
  for (int index = 0; index < STRINGS; index++) {
    strings[index] = index % 2 ? roomy[index / 2] : calloc(length + 1, 1);
    for (size_t at = 0; at < length; at++)
      strings[index][at] = at + 1 < length ? 'a' + at % 26 : '!';
  }
  size_t rounds = 2000000 / (length + 100);
  for (size_t row = 0; row < sizeof CALLS / sizeof *CALLS; row++) {
    size_t (*volatile call)(char *, const char *, const char *, size_t) = CALLS[row].call;
    double best = 1e99;
    for (int attempt = 0; attempt < 20; attempt++) {
      double start = now();
      for (size_t round = 0; round < rounds; round++)
        sink = call(to, strings[round % STRINGS], strings[(round + 1) % STRINGS], length);
      double each = (now() - start) / rounds;
      best = each < best ? each : best;
    }
    printf("%s %.2f\n", CALLS[row].name, best);
  }
  for (int index = 0; index < STRINGS; index += 2)
    free(strings[index]);
}
