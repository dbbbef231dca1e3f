// Gaps leave alone the layouts that programs rely on.
// CLEAN
#include "../stack/opaque.h"

#include <stdio.h>

#define ENTRY __attribute__((section("entries"), used)) static const int
ENTRY first = 1;
ENTRY second = 2;
extern const int __start_entries[], __stop_entries[];

struct list {
  int count;
  int items[];
} primes = {3, {2, 3, 5}};

_Alignas(4096) char page[10];
_Thread_local int per_thread[4] = {1, 2, 3, 4};
__attribute__((weak)) int overridable[2] = {7, 8};
__attribute__((common)) int tentative[3];
int original[2] = {5, 6};
extern int alias[2] __attribute__((alias("original")));
static struct node {
  struct node *next;
} ring = {&ring};

static int sum(const int *items, size_t count) {
  items = launder(items);
  int total = 0;
  for (size_t index = 0; index < opaque(count); index++)
    total += items[index];
  return total;
}

int main(void) {
  printf("%d %d\n", sum(__start_entries, __stop_entries - __start_entries), sum(primes.items, primes.count));
  printf("%d %d %d %d\n", sum(per_thread, 4), sum(overridable, 2), sum(tentative, 3), sum(alias, 2));
  printf("%d %d\n", (int)((size_t)launder(page) % 4096), ((struct node *)launder(&ring))->next == &ring);
  printf("%d\n", (per_thread + 1)[opaque(2)]);
}
