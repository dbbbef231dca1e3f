#include "registry.h"

#include <stdint.h>

void keep_after(const char *text, int rounds);

int is_on_stack(const char *text) { return (uintptr_t)text > (uintptr_t)1 << 46; }
void replaced(const char *text) { keep(text); }

void keep_later(const char *text, int rounds) {
  if (rounds > 0)
    keep_after(text, rounds);
  else
    keep(text);
}
