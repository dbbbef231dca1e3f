// Each source file has its own `struct request`, so what one stores in `done` is no target of the other's call.
// UNITS: same_tag.unit.c
// CLEAN
#include <stdlib.h>

struct request {
  void (*done)(int *);
};

static struct request *current;

void report(int *answer) {
  current->done(answer);
  free(answer);
}

void start(void *memory, void (*done)(int *)) {
  current = memory;
  current->done = done;
}
