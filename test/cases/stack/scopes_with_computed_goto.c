// Locals beside a computed `goto` live as long as C says, wherever the jumps land.
// CLEAN
#include "opaque.h"

#include <alloca.h>
#include <stdio.h>
#include <string.h>

static int *cleaned;
static int total;
static void clean(int *unused) { total += *cleaned; }

static int finish(const char *code) { return total + *code; }

static int interpret(const char *code) {
  static void *const handlers[] = {&&stop, &&plain, &&shared, &&within, &&dynamic, &&cases, &&tidy};
#define NEXT goto *handlers[*code++]
  char *lasting = NULL;
  NEXT;
plain: {
  int value[3] = {1, 2, 3};
  for (int index = 0, *at = launder(&index); index < 3; index++)
    total += ((int *)launder(value))[*at];
  NEXT;
}
  {
    int both[2], *kept;
  shared:
    kept = launder(both);
    kept[1] = 5;
    NEXT;
  within:
    total += kept[1];
    NEXT;
  }
dynamic: {
  int size = 16;
  // A block from `alloca` outlasts the scope.
  lasting = launder(memset(alloca(*(int *)launder(&size)), 1, 16));
}
  switch (1) {
  case 1: {
    int size = 64;
    char sized[*(int *)launder(&size)];
    memset(launder(sized), 2, sizeof sized);
    total += lasting[15];
    break;
  }
  }
  NEXT;
cases:
  switch (opaque(1)) {
    int direct;
  case 0: {
    int entered;
  case 1:
    total += *(int *)launder(&entered) = *(int *)launder(&direct) = 7;
  }
  }
  NEXT;
tidy: {
  int outer = 9;
  cleaned = launder(&outer);
  __attribute__((cleanup(clean))) int inner = 0;
}
  NEXT;
stop: {
  int last = 1;
  total += *(int *)launder(&last);
  __attribute__((musttail)) return finish(code);
}
}

int main(void) { printf("%d\n", interpret("\1\2\3\3\4\5\6\1\4\5\6\2\3\0")); }
