// A local stays in its frame if the units that it goes through only borrow it, and moves if one of them may keep it.
// UNITS: lent.unit.c lent_onward.unit.c registry.unit.c
// FLAGS: -fno-weavec-link
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
// RUN-INPUT: 3
// RUN-INPUT: 4
#include "registry.h"

#include <stdlib.h>

struct holder {
  const char *text;
};

int borrow(const char *text);
void keep_onward(const char *text);
const char *skip_spaces(const char *text);
void keep_after(const char *text, int rounds);
void keep_held(const struct holder *holder);
void replaced(const char *text);

__attribute__((noinline)) static void lend(int way) {
  char borrowed[8] = "*";
  if (!borrow(borrowed))
    abort();
  char onward[8] = "*", returned[8] = "*", circling[8] = "*", held[8] = "*", overridden[8] = "*";
  struct holder holder = {held};
  borrow(onward);
  if (way == 0)
    keep_onward(onward);
  if (way == 1)
    keep(skip_spaces(returned));
  if (way == 2)
    keep_after(circling, 3);
  if (way == 3)
    keep_held(&holder);
  if (way == 4)
    replaced(overridden);
}

int main(int argc, char **argv) {
  lend(atoi(argv[1]));
  return read_under_newer_frame();
}
