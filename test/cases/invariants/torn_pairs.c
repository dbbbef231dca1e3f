// No field is counted if its pointer and its count can be seen apart.
// CLEAN
// FLAGS: -fno-weavec-runtime
#include <stdlib.h>
#include <string.h>

#define COUNTED(name) \
  struct name { int *items; size_t count; }; \
  void make_##name(struct name *s, size_t n) { s->items = calloc(n, sizeof(int)); s->count = n; }

COUNTED(nested)
struct outer { struct nested inner; };
void load_outer(struct outer *s, const char *bytes) { memcpy(s, bytes, sizeof *s); }
int in_nested(struct nested *s, int i) { return s->items[i & 7]; } // UNRESOLVED: spatial:unknown-extent

COUNTED(halved)
void copy_half(struct halved *to, struct halved *from) { memcpy(to, from, sizeof(int *)); }
int in_halved(struct halved *s, int i) { return s->items[i & 7]; } // UNRESOLVED: spatial:unknown-extent

COUNTED(returned)
size_t *as_words(struct returned *s) { return memset(s, 0, sizeof *s); }
int in_returned(struct returned *s, int i) { return s->items[i & 7]; } // UNRESOLVED: spatial:unknown-extent

COUNTED(moved)
struct moved *current;
void set_two(struct moved *next) { current->items = calloc(9, sizeof(int)); current = next; current->count = 9; }
int in_moved(struct moved *s, int i) { return s->items[i & 7]; } // UNRESOLVED: spatial:unknown-extent

COUNTED(copied)
void copy_between(struct copied *s, struct copied *old) { s->count = 9; *old = *s; s->items = calloc(9, sizeof(int)); }
int in_copied(struct copied *s, int i) { return s->items[i & 7]; } // UNRESOLVED: spatial:unknown-extent

COUNTED(seen)
int *in_seen(struct seen *s, int i) { s->items[i & 7] = 0; return 0; } // UNRESOLVED: spatial:unknown-extent
void call_between(struct seen *s) { s->count = 9; in_seen(s, 7); s->items = calloc(9, sizeof(int)); }

COUNTED(stale)
void restore(struct stale *s) { int *old = calloc(s->count, sizeof(int)); make_stale(s, 9); s->items = old; }
int in_stale(struct stale *s, int i) { return s->items[i & 7]; } // UNRESOLVED: spatial:unknown-extent

struct wrapped { int *items; size_t count; };
void make_wrapped(struct wrapped *s, size_t n) { s->items = malloc(n * sizeof(int)); s->count = n; }
int in_wrapped(struct wrapped *s, size_t i) { return i < s->count ? s->items[i] : 0; } // UNRESOLVED: spatial:unknown-extent
