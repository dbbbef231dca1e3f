// Globals have their gaps before the earliest constructor runs.
#include "../stack/opaque.h"

static char name[6];

__attribute__((constructor(101))) static void start(void) {
  ((char *)launder(name))[6] = 0; // TRAP: object
}

int main(void) {}
