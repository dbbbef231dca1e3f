// A pointer that is stored in one member of a union is what its siblings hold too.
// CLEAN
// FLAGS: -fno-weavec-runtime
#include <stdlib.h>

static union { char *bytes; long *word; } overlaid;

void fill(void) { overlaid.bytes = malloc(7); }
void set_overlaid(void) { *overlaid.word = 1; } // UNRESOLVED: spatial:unknown-extent
