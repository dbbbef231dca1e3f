// An atomic operation, a cast or a setter can leave a cursor in a field, as an assignment can.
// CLEAN
// FLAGS: -fno-weavec-runtime
struct atomic { int *next; };
void advance_atomic(struct atomic *s, int *items, int n) { __atomic_store_n(&s->next, items + n, __ATOMIC_RELAXED); }
void put_atomic(struct atomic *s) { *s->next = 1; } // UNRESOLVED: spatial:unknown-extent

struct cast { long *next; };
void advance_cast(struct cast *s, long *items, int n) { *(long **)s = items + n; }
void put_cast(struct cast *s) { *s->next = 1; } // UNRESOLVED: spatial:unknown-extent

struct passed { short *next; };
static void set_next(struct passed *s, short *next) { s->next = next; }
void advance_passed(struct passed *s, short *items, int n) { set_next(s, items + n); }
void put_passed(struct passed *s) { *s->next = 1; } // UNRESOLVED: spatial:unknown-extent
