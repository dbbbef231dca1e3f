// A loop whose bound is too large is correct as long as it never gets there.
// CLEAN
#include "../stack/opaque.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static jmp_buf landing;

__attribute__((noinline)) static void jump_at(int value) {
  if (value == 9)
    longjmp(landing, 1);
}

int main(void) {
  int *block = malloc(10 * sizeof *block);
  if (!block)
    return 1;
  int *items = launder(block), *nothing = launder(NULL);
  size_t bound = opaque(1000), count = opaque(10), index;
  for (index = 0; index < count; index++)
    items[index] = index;

  for (index = 0; index < bound; index++)
    if (items[index] == 9)
      break;
  printf("%zu\n", index);

  long sum = 0;
  for (index = 0; index < bound; index++)
    if (index < count)
      sum += items[index];
  for (index = 0; index < bound; index++)
    if (opaque(0))
      sum += *nothing + nothing[index];
  for (index = 0; index < opaque(0); index++)
    sum += *nothing;
  for (unsigned char wrapping = 250, left = opaque(6); left; left--, wrapping++)
    sum += items[(unsigned char)(wrapping + 6)];
  printf("%ld\n", sum);

  if (!setjmp(landing))
    for (size_t next = 0; next < bound; next++)
      jump_at(items[next]);
  free(block);
}
