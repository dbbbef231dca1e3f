#include <stdatomic.h>

void mark(atomic_bool *dirty, int bits) { *dirty |= bits; }
