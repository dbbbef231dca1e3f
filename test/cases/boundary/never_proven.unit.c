#include <stdlib.h>

struct box { int *value; };
void free_box(struct box box) { free(box.value); }
void free_elsewhere(void *p) { free(p); }
