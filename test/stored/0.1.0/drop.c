#include <stdlib.h>
void drop(int *p) { free(p); }
int maybe(int *p, int c) { if (c) free(p); return *p; }
