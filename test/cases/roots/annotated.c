// An annotation, WeaveC's or another tool's, does not hide a root.
// UNITS: liberties.unit.c
#include <stdlib.h>
#include <weavec.h>

long distance(const void *from, const void *to);

struct entry {
  char *WEAVEC_NULLABLE name;
  long size __attribute__((annotate("counted")));
};

__attribute__((noinline)) long own_field(struct entry *entries, long index) {
  return entries[index].name != NULL; // TRAP: object
}

__attribute__((noinline)) long other_field(struct entry *entries, long index) {
  return entries[index].size; // TRAP: object
}

__attribute__((noinline)) long own_parameter(struct entry *WEAVEC_MUT entry, long index) {
  entry += index;
  return *(long *)entry; // TRAP: object
}

__attribute__((noinline)) long other_variable(struct entry *entries, long index) {
  struct entry *entry __attribute__((annotate("cursor"))) = entries + index;
  return *(long *)entry; // TRAP: object
}

int main(void) {
  struct entry *volatile ours = calloc(4, sizeof *ours), *volatile theirs = calloc(4, sizeof *theirs);
  long jump = distance(ours, theirs) / (long)sizeof *ours;
  return own_field(ours, jump) + other_field(ours, jump) + own_parameter(ours, jump) + other_variable(ours, jump);
}
