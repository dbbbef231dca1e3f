// Compiled with the runtime. Each function has a twin in guards.expected.c.
#include "shared.h"

int load(int *p) { return *p; }
int chain(struct node *n) { return n->next->value; }
char subscript(char *p, long i) { return p[i]; }
void store_and_advance(char *p) { *p++ = 1; }
void struct_copy(struct node *to, struct node *from) { *to = *from; }
int global_index(int i) { return table[i]; }
void release(void *p) { free(p); }
void fill(char *p, size_t n) { memset(p, 0, n); }
