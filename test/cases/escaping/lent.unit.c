#include "registry.h"

struct holder {
  const char *text;
};

int is_on_stack(const char *text);
void keep_later(const char *text, int rounds);

int borrow(const char *text) { return is_on_stack(text + 1); }
void keep_onward(const char *text) { keep(text); }
void keep_after(const char *text, int rounds) { keep_later(text, rounds - 1); }
void keep_held(const struct holder *holder) { keep(holder->text); }
__attribute__((weak)) void replaced(const char *text) {}

const char *skip_spaces(const char *text) {
  while (*text == ' ')
    text++;
  return text;
}
