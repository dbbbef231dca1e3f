// An address below its root leaves the object for memory that is not tracked, whose shadow objects to nothing.
// ALLOW: out-of-bounds
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
// RUN-INPUT: 3
// RUN-INPUT: 4
// RUN-INPUT: 5
#include <stdlib.h>

struct pair {
  long first, second;
};
struct wide {
  long words[8];
};

__attribute__((noinline)) void put(long *words) { words[-3] = 1; } // TRAP: object

__attribute__((noinline)) long get_both(long *words) {
  return words[8] + // TRAP: object
         words[-3];
}

__attribute__((noinline)) void copy_previous(struct wide *to, struct wide *rows) { *to = rows[-1]; } // TRAP: object

__attribute__((noinline)) int scan_behind(const char *text) {
  int sum = 0;
  for (; *text; text++)
    sum += text[-40]; // TRAP: object
  return sum;
}

static void set(struct pair *pair) { pair->first = 1; } // TRAP: object

__attribute__((noinline)) void fill_down(struct pair *pairs, long count) {
  for (long index = 0; index < count; index++)
    set(&pairs[3 - index]);
}

// Far from its end, a large block has the shadow of untracked memory.
__attribute__((noinline)) long sum_behind(const long *end, long count) {
  long sum = 0;
  for (; count-- && sum == 0; end--)
    sum += end[-3];
  return sum;
}

__attribute__((retain, used)) char neighbour[8192] = {1};
long words[8] = {1};

int main(int argc, char **argv) {
  long *volatile start = words;
  struct wide copy;
  switch (atoi(argv[1])) {
  case 0:
    put(start);
    return 0;
  case 1:
    return get_both(start);
  case 2:
    copy_previous(&copy, (struct wide *)start);
    return 0;
  case 3:
    return scan_behind((char *)start);
  case 4:
    fill_down((struct pair *)start, 20 + argc);
    return 0;
  default: {
    long count = 1 << 21, *large = calloc(count, sizeof *large);
    long sum = large ? sum_behind(large + count, count - 2) : 0;
    free(large);
    if (sum == 0)
      put(start);
    return 0;
  }
  }
}
