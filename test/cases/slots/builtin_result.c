// CLEAN
// FLAGS: -fno-weavec-runtime
void aligned(char *p) { *__builtin_align_up(p, 4096) = 1; } // UNRESOLVED: spatial
void addressed(char *p, long i) { *__builtin_addressof(p[i]) = 1; } // UNRESOLVED: spatial
struct arena { char *next; };
void round_up(struct arena *a) { a->next = __builtin_align_up(a->next, 4096); }
void put(struct arena *a) { *a->next = 1; } // UNRESOLVED: spatial
