// A resolver runs before any constructor, and its guards need the shadow.
// CLEAN
#include "../stack/opaque.h"

static int zero(void) { return 0; }
static int one(void) { return 1; }

static int (*resolve(void))(void) {
  int features[2] = {0, 0};
  return ((int *)launder(features))[1] ? one : zero;
}

int answer(void) __attribute__((ifunc("resolve")));

int main(void) { return answer(); }
