// CLEAN
// FLAGS: -fno-weavec-runtime
#include <stdarg.h>
char *get_buffer(void);
struct node { struct node *next; int v; };
int far(void) { return get_buffer()[1000]; } // UNRESOLVED: spatial:unknown-extent // CHECKED: null
int second(struct node *n) { return n->next->v; } // PROVEN: spatial // CHECKED: null
int from_integer(long address) { return *(int *)address; } // UNRESOLVED: spatial:raw-cast
int from_list(va_list list) { return *va_arg(list, int *); } // UNRESOLVED: spatial:raw-cast
static int get(int *p, int wanted) { return wanted ? *p : 0; } // NOT-PROVEN: spatial
int past_the_end(int wanted) { int a[4] = {0}; return get(a + 4, wanted); }
struct reader { char *cursor; };
static void advance(char **cursor) { *cursor += 1; }
int through_alias(struct reader *r) {
  advance(&r->cursor);
  char *cursor = r->cursor;
  return *cursor; // NOT-PROVEN: spatial
}
