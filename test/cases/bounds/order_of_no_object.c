// A pointer such as `MAP_FAILED` wraps when it is added to, so its order says nothing of the offsets.
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
#include <stdlib.h>

char table[4];

__attribute__((noinline)) int item(char *mapping, unsigned index) {
  return index < 8 && mapping + index >= mapping + 4 ? table[index - 4] : 0; // TRAP: index
}

struct region { int size; char *start __attribute__((counted_by(size))); };

__attribute__((noinline)) int counted(struct region *region, unsigned index) {
  char *start = region->start;
  return index < 8 && start + index >= start + 4 ? table[index - 4] : 0; // TRAP: index
}

char *volatile failed = (char *)-1;
__attribute__((alloc_size(1))) static char *map(size_t size) { return failed; }

int allocated(unsigned index) {
  char *start = map(16);
  return index < 8 && start + index >= start + 4 ? table[index - 4] : 0; // TRAP: index
}

int main(int argc, char **argv) {
  struct region region = {0, failed};
  int kind = atoi(argv[1]);
  return kind == 0 ? item(failed, argc - 2) : kind == 1 ? counted(&region, argc - 2) : allocated(argc - 2);
}
