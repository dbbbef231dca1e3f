// A cursor that a short step has taken into a gap still has the object that it came from.
// UNITS: liberties.unit.c
// ALLOW: out-of-bounds
#include <stdlib.h>

long distance(const void *from, const void *to);

__attribute__((noinline)) int after_step(const char *cursor, int skips, long index) {
  if (skips)
    cursor += 8;
  return cursor[index]; // TRAP: object
}

__attribute__((noinline)) int before_start(const char *start, int counts_from_one, long index) {
  const char *base = counts_from_one ? start - 1 : start;
  return base[index]; // TRAP: object
}

__attribute__((noinline)) int after_loop(const char *cursor, int rounds, long index) {
  for (; rounds > 0 && *cursor == 0; rounds--)
    cursor += 7;
  return cursor[index]; // TRAP: object
}

// The last word is read whole, though only its start is inside.
__attribute__((noinline)) int after_words(const long *cursor, int rounds, long index) {
  long sum = 0;
  while (rounds--)
    sum += *cursor++;
  return sum + ((const char *)cursor)[index]; // TRAP: object
}

int main(void) {
  char *volatile ours = calloc(4, 1), *volatile theirs = calloc(4, 1);
  long jump = distance(ours, theirs);
  int within = after_step(ours, 1, -8) + before_start(ours, 1, 4);
  return within + after_step(ours, 1, jump - 8) + before_start(ours, 1, jump + 1) + after_loop(ours, 1, jump - 7) +
         after_words((long *)ours, 1, jump - 8);
}
