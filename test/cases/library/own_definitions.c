// CLEAN
// UNITS: own_definitions.unit.c
// A function of the program's own is not the library's, whether it is defined here or only declared differently.
#include <stddef.h>

static size_t strnlen(const char *text, size_t limit) { return text ? limit : 7; }
int getline(char *line, int size);
static void *pass(void *to, const void *from, size_t size) { return to; }
void *memcpy(void *to, const void *from, size_t size);
void *(*copiers[])(void *, const void *, size_t) = {pass, memcpy};

int main(int argc, char **argv) {
  char line[2];
  copiers[argc - 1](line, NULL, 100);
  return strnlen(NULL, 100) + getline(line, 2);
}
