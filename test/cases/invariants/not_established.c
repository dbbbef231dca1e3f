// CLEAN
// FLAGS: -fno-weavec-runtime
#include <stdlib.h>
#include <string.h>
struct shrinks { int *items; int count; };
void make_shrinks(struct shrinks *s, int n) { s->items = malloc(n * sizeof(int)); s->count = n; }
void pop(struct shrinks *s) { s->count--; }
int in_shrinks(struct shrinks *s, int i) { return s->items[i & 7]; } // UNRESOLVED: spatial:unknown-extent
struct exposed { int *items; int count; };
void read_count(int *);
void make_exposed(struct exposed *s, int n) { s->items = malloc(n * sizeof(int)); s->count = n; read_count(&s->count); }
int in_exposed(struct exposed *s, int i) { return s->items[i & 7]; } // UNRESOLVED: spatial:unknown-extent
struct copied { int *items; int count; };
void make_copied(struct copied *s, int n) { s->items = malloc(n * sizeof(int)); s->count = n; }
void load(struct copied *s, const char *bytes) { memcpy(s, bytes, sizeof *s); }
int in_copied(struct copied *s, int i) { return s->items[i & 7]; } // UNRESOLVED: spatial:unknown-extent
struct roomy { int *items; int count; };
void make_roomy(struct roomy *s, int n) { s->items = malloc(2 * n * sizeof(int)); s->count = n; }
int in_roomy(struct roomy *s, int i) { return s->items[i & 7]; } // UNRESOLVED: spatial:unknown-extent
struct cast { int *items; int count; };
void make_cast(struct cast *s, int n) { s->items = malloc(n * sizeof(int)); s->count = n; }
void set_first(struct cast *s, int *larger) { *(int **)s = larger; }
int in_cast(struct cast *s, int i) { return s->items[i & 7]; } // UNRESOLVED: spatial:unknown-extent
struct viewed { int *items; int count; };
void make_viewed(void *memory, int n) { struct viewed *s = memory; s->items = malloc(n * sizeof(int)); s->count = n; }
int in_viewed(struct viewed *s, int i) { return s->items[i & 7]; } // UNRESOLVED: spatial:unknown-extent
struct overlaid { int *items; int count; };
union overlay { struct overlaid whole; int *first; };
void make_overlaid(struct overlaid *s, int n) { s->items = malloc(n * sizeof(int)); s->count = n; }
void set_overlay(union overlay *u, int *larger) { u->first = larger; }
int in_overlaid(struct overlaid *s, int i) { return s->items[i & 7]; } // UNRESOLVED: spatial:unknown-extent
struct resigned { int *items; size_t count; };
void make_resigned(struct resigned *s, int n) { s->items = calloc((unsigned char)n, sizeof(int)); s->count = (signed char)n; }
int in_resigned(struct resigned *s, int i) { return s->items[i & 7]; } // UNRESOLVED: spatial:unknown-extent
struct negative { int *items; size_t count; };
void make_negative(struct negative *s, short n) { s->items = calloc((unsigned short)n, sizeof(int)); s->count = n; }
int in_negative(struct negative *s, int i) { return s->items[i & 7]; } // UNRESOLVED: spatial:unknown-extent
struct forged { int *items; long count; };
struct pair { void *first; long second; };
void make_forged(struct forged *s, long n) { s->items = calloc(n, sizeof(int)); s->count = n; }
void forge(struct forged *s, struct pair from) { *s = __builtin_bit_cast(struct forged, from); }
int in_forged(struct forged *s, int i) { return s->items[i & 7]; } // UNRESOLVED: spatial:unknown-extent
struct aliased { int *items; long count; };
void make_aliased(struct aliased *s, long n) { s->items = calloc(n, sizeof(int)); s->count = n; }
void grow(struct aliased *s) { __builtin_bit_cast(long *, s)[1]++; }
int in_aliased(struct aliased *s, int i) { return s->items[i & 7]; } // UNRESOLVED: spatial:unknown-extent
