// Each of these interfaces has rules that it does not check. A client that broke one would be the one at fault.
// CLEAN
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// An iterator does not outlast a change, a cleared list is done with, and a node is unlinked before it is freed.
struct n { struct n *next; char *s; }; struct list { struct n *head; int len; }; struct it { struct n *at; };
void list_init(struct list *l) { l->head = 0; l->len = 0; }
int list_add(struct list *l, const char *s) { struct n *n = malloc(sizeof *n); if (!n) return -1; n->s = strdup(s); n->next = l->head; l->head = n; l->len++; return 0; }
void list_shift(struct list *l) { struct n *n = l->head; l->head = n->next; free(n->s); free(n); l->len--; }
void list_clear(struct list *l) { for (struct n *n = l->head, *x; n; n = x) { x = n->next; free(n->s); free(n); } }
void list_splice(struct list *a, struct list *b) { struct n **p = &a->head; while (*p) p = &(*p)->next; *p = b->head; }
void it_begin(struct it *i, struct list *l) { i->at = l->head; }
const char *it_next(struct it *i) { if (!i->at) return 0; const char *s = i->at->s; i->at = i->at->next; return s; }
struct n *list_first(struct list *l) { return l->head; }
void node_free(struct n *n) { free(n->s); free(n); }

// An index is in range, and the last call may have any name.
struct vec { char **v; size_t n, cap; };
void vec_push(struct vec *v, char *s) { if (v->n == v->cap) { v->cap = v->cap * 2 + 2; v->v = realloc(v->v, v->cap * sizeof *v->v); if (!v->v) abort(); } v->v[v->n++] = s; }
void vec_erase(struct vec *v, size_t i) { free(v->v[i]); v->v[i] = v->v[--v->n]; }
size_t vec_width(struct vec *v, size_t i) { return strlen(v->v[i]); }
size_t vec_top(struct vec *v) { return strlen(v->v[v->n - 1]); }
char *vec_steal(struct vec *v) { return v->n ? v->v[--v->n] : 0; }
void vec_kill(struct vec *v) { while (v->n) free(v->v[--v->n]); free(v->v); }

// A transaction is begun before it is used.
struct db { char *journal; int in_txn; };
void db_begin(struct db *d) { d->journal = calloc(1, 64); d->in_txn = 1; }
void db_log(struct db *d, char c) { d->journal[0] = c; }
void db_commit(struct db *d) { puts(d->journal); free(d->journal); d->in_txn = 0; }
void db_close(struct db *d) { if (d->in_txn) db_commit(d); }

// A number is not used after it is closed.
static char *names[8]; static int used[8];
int h_open(const char *n) { for (int i = 0; i < 8; i++) if (!used[i]) { used[i] = 1; names[i] = strdup(n); return i; } return -1; }
int h_len(int h) { if (h < 0 || h >= 8) return -1; return strlen(names[h]); }
void h_close(int h) { if (h < 0 || h >= 8) return; free(names[h]); used[h] = 0; }
