#include <stdlib.h>

struct request {
  int tries;
  void (*done)(int *);
};

static void discard(int *answer) { free(answer); }

void prepare(void *memory) { ((struct request *)memory)->done = discard; }
