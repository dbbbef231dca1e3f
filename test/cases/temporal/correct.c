// CLEAN
// Correct code that looks wrong to a checker that merges paths or guesses.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct context { int failed, owns; char *buffer; size_t length; };
int has_failed(struct context *c);
void fatal(const char *why);
void forget(const void *key);
void forget_name(const char *key);
void refill(char **out);

static void die(void) { exit(1); }
char inferred_noreturn(char *p, int bad) {
  if (bad) {
    free(p);
    die();
  }
  return p[0];
}
char undeclared_noreturn(char *p, int bad) {
  if (bad) {
    free(p);
    fatal("bad");
  }
  return p[0];
}
char tied_by_a_call(struct context *c, char *p) {
  if (c->failed) free(p);
  return has_failed(c) ? 0 : p[0];
}
char tied_by_arithmetic(char *p, unsigned mode) {
  if (mode % 2 == 0) free(p);
  return mode & 1 ? p[0] : 0;
}
char tied_by_a_flag(char *p, int n) {
  int gone = 0;
  if (n > 3) {
    free(p);
    gone = 1;
  }
  return gone ? 0 : p[0];
}
void out_parameter_refilled(void) {
  char *p = malloc(4);
  free(p);
  refill(&p);
  free(p);
}
void replaced_through_an_alias(struct context *c, struct context *same) {
  if (c != same) return;
  free(c->buffer);
  same->buffer = malloc(4);
  free(c->buffer);
}
static void clear(void **slot) {
  free(*slot);
  *slot = NULL;
}
void cleared_by_a_helper(struct context *c) {
  clear((void **)&c->buffer);
  free(c->buffer);
}
void cleared_by_memset(struct context *c) {
  free(c->buffer);
  memset(c, 0, sizeof *c);
  free(c->buffer);
}
static void flush(struct context *c) {
  if (c->length > 0) fwrite(c->buffer, 1, c->length, stdout);
}
void emptied(struct context *c) {
  free(c->buffer);
  c->length = 0;
  flush(c);
}
void only_the_value(char *p, char *q) {
  free(p);
  printf("%p %d %zu\n", (void *)p, p == q, (size_t)(uintptr_t)p);
  forget(p);
  forget_name((char *)p);
}
char failed_realloc(char *p, size_t size) {
  char *q = realloc(p, size);
  if (q) return q[0];
  free(p);
  return 0;
}
char rebased(char *base, size_t at) {
  char *cursor = base + at;
  char *moved = realloc(base, at + 64);
  if (!moved) abort();
  cursor += moved - base;
  return *cursor;
}
static void free_both(char *a, char *b) {
  free(a);
  if (b != a) free(b);
}
void aliases_compared(char *p) { free_both(p, p); }

struct shared { int references, value; };
static void drop(struct shared *s) {
  if (--s->references == 0) free(s);
}
int another_reference_is_held(struct shared *s) {
  s->references++;
  drop(s);
  return s->value;
}
int counted_exactly(void) {
  struct shared *s = calloc(1, sizeof *s);
  if (!s) return 0;
  s->references = 2;
  drop(s);
  int value = s->value;
  drop(s);
  return value;
}
void each_element(char **items, int count) {
  for (int i = 0; i < count; i++) free(items[i]);
  free(items);
}
void previous_and_current(FILE *in) {
  char *previous = NULL;
  for (char line[8]; fgets(line, sizeof line, in);) {
    char *current = strdup(line);
    if (previous) puts(previous);
    free(previous);
    previous = current;
  }
  free(previous);
}
static int either(char **a, char **b, int first) {
  char *made = malloc(4);
  *(first ? a : b) = made;
  return made != NULL;
}
void stored_through_either(int first) {
  char *a = NULL, *b = NULL;
  either(&a, &b, first);
  free(a);
  free(b);
}
struct node { struct node *next, **owner; };
void unlink_and_free(struct node *n);
void drained(struct node **head) {
  while (*head) unlink_and_free(*head);
}
static struct shared none = {1};
static struct shared *get_none(void) {
  none.references++;
  return &none;
}
void immortal(void) {
  drop(get_none());
  drop(get_none());
}
int closing_down(void) {
  fclose(stdout);
  return ferror(stdout);
}
static void *resize(void *p, size_t size) {
  if (size > 0) return realloc(p, size);
  free(p);
  return NULL;
}
char *size_is_never_zero(struct context *c, char *p) {
  char *q = resize(p, c->length + 8);
  if (!q) free(p);
  return q;
}
static void wipe(void *object, size_t size) {
  for (char *byte = object; size > 0; size--) *byte++ = 0;
}
void cleared_by_hand(struct context *c) {
  free(c->buffer);
  wipe(c, sizeof *c);
  free(c->buffer);
}
struct result { char *text; void (*release)(void *); char space[16]; };
void replace_result(struct result *r, int small) {
  if (small) r->text = r->space;
  if (r->release) free(r->text);
  r->release = NULL;
}
static void report(int stops, const char *why) {
  for (int i = 0; why[i]; i++)
    if (why[i] == '%') puts("percent");
    else if (why[i] == '!') puts("mark");
    else if (why[i] == '?') puts("question");
  if (stops) exit(1);
}
static void stop(const char *why) { report(1, why); }
char stops_by_a_flag(char *p, int bad) {
  if (bad) {
    free(p);
    stop("bad");
  }
  return p[0];
}
struct window { char *base, *mark; };
static void shift(struct window *w, long by) { w->mark += by; }
char moved_by_a_distance(struct window *w) {
  char *old = w->base, *moved = malloc(64);
  if (!moved) abort();
  w->mark = old + 2;
  shift(w, (long)((uintptr_t)moved - (uintptr_t)old));
  free(old);
  return *w->mark;
}
