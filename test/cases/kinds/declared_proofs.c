// CLEAN
// FLAGS: -fno-weavec-runtime
#include <stddef.h>
#include <weavec.h>
int sum4(const int a[static 4]) { return a[0] + a[3]; } // PROVEN: spatial // PROVEN: null
int at(const int *WEAVEC_COUNTED_BY(n) p, size_t n, size_t i) { return p[i]; } // CHECKED: spatial // CHECKED: null
int first(const int *WEAVEC_COUNTED_BY(n) p, size_t n) { return *p; } // CHECKED: spatial
void clear(char *WEAVEC_SIZED_BY(n) p, size_t n) { while (n) p[--n] = 0; } // PROVEN: spatial
void by_length(int n, int p[n]) { for (int i = 0; i < n; i++) p[i] = 0; } // PROVEN: spatial
int only_a_hint(int p[4]) { return p[3]; } // NOT-PROVEN: spatial
int range(const int *WEAVEC_ENDED_BY(end) p, const int *end) {
  int sum = 0;
  while (p < end) sum += *p++; // PROVEN: spatial
  return sum;
}
int words(const char *WEAVEC_STRING s) {
  int count = 0;
  for (; *s; s++) count += s[0] == ' ' && s[1] != ' '; // PROVEN: spatial
  return count;
}
int annotated(int *WEAVEC_NONNULL p) { return *p; } // PROVEN: null
int qualified(int *_Nonnull p) { return *p; } // PROVEN: null
__attribute__((nonnull(2))) int listed(int *a, int *b) {
  int sum = *a; // CHECKED: null
  return sum + *b; // PROVEN: null
}
__attribute__((nonnull)) int overruled(int *WEAVEC_NULLABLE p) { return *p; } // CHECKED: null
__attribute__((returns_nonnull, alloc_size(1, 2))) void *reserve(size_t, size_t);
int reserved(void) { return ((int *)reserve(4, sizeof(int)))[3]; } // PROVEN: spatial // PROVEN: null
int beyond(int i) { return ((int *)reserve(4, sizeof(int)))[i]; } // CHECKED: spatial
__attribute__((returns_nonnull)) int *passed_on(int *p) { return p; } // CHECKED: null
struct named { const char *WEAVEC_NONNULL name; };
void rename_to(struct named *WEAVEC_NONNULL n, const char *name) { n->name = name; } // CHECKED: null
int initial(struct named *WEAVEC_NONNULL n) { return *n->name; } // PROVEN: null
struct vector { int *WEAVEC_COUNTED_BY(length) items; size_t length; };
void each(struct vector *v) { for (size_t i = 0; i < v->length; i++) v->items[i] = 0; } // PROVEN: spatial
struct packet { int size; char body[] __attribute__((counted_by(size))); };
int body(struct packet *p) { return p->size > 2 ? p->body[2] : 0; } // PROVEN: spatial
struct blob { size_t bytes; int *words __attribute__((sized_by_or_null(bytes))); };
int word(struct blob *b) { return b->bytes >= 8 ? b->words[1] : 0; } // PROVEN: spatial
int short_word(struct blob *b) { return b->bytes >= 2 ? b->words[1] : 0; } // CHECKED: spatial
