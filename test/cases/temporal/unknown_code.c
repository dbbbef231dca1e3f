// Code that cannot be seen gives a row with its reason, and no message.
// CLEAN
// FLAGS: -fno-weavec-runtime
#include <setjmp.h>
#include <stdlib.h>
#include <thread_db.h>
#include <weavec.h>

struct inner { int v; };
struct middle { struct inner *in; };
struct outer { struct middle *m; };
void consume(void *p);
void destroy(char *p) __attribute__((nonnull));
void look(const char *WEAVEC_BORROWED p);
char *get_buffer(void);

int freed_or_not(void) {
  char *p = malloc(8);
  if (!p) return 0;
  consume(p);  // UNRESOLVED: temporal:unknown-callee
  return p[0]; // UNRESOLVED: temporal:unknown-callee
}
int named_later(struct outer *o) {
  struct middle *m = o->m; // PROVEN: temporal
  consume(o);
  return m->in->v; // UNRESOLVED: temporal:unknown-callee
}
int nonnull_is_no_contract(char *p) {
  destroy(p);
  return p[0]; // UNRESOLVED: temporal:unknown-callee
}
int lent(char *p) {
  look(p);     // TRUSTED: temporal:extern-contract
  return p[0]; // PROVEN: temporal
}
int a_result_is_live(void) {
  char *b = get_buffer();
  return b[1000]; // PROVEN: temporal
}
int system_call(td_thragent_t *agent) {
  return td_ta_delete(agent); // TRUSTED: temporal:system-api // UNRESOLVED: spatial:unknown-callee
}
int assembly(char *p) {
  __asm__ volatile("" : : "r"(p) : "memory");
  return p[0]; // UNRESOLVED: temporal:unknown-callee
}
int jumps(jmp_buf where, char *p) {
  if (setjmp(where)) return 0;
  return p[0]; // UNRESOLVED: temporal:setjmp
}
struct buffer { char *data, *cursor; };
void cursor_may_point_into_data(struct buffer *b) {
  free(b->data);
  b->cursor[0] = 0; // UNRESOLVED: temporal:may-alias-released
}
struct pair { char *a, *b; };
void owners_differ(struct pair *p) {
  char *a = p->a, *b = p->b;
  free(a);
  free(b); // PROVEN: temporal
}
static void sometimes(void *p, int flag) {
  if (flag) free(p);
}
char lossy(char *p) {
  sometimes(p, rand());
  return p[0]; // BUG: use-after-free possible // UNRESOLVED: temporal:may-released
}
