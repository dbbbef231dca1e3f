// Compiled with -fno-weavec-runtime. Each function has a twin in checks.expected.c.
#include "shared.h"

int load(int *p) { return *p; }
void store(int *p, int v) { *p = v; }
int field(struct node *n) { return n->value; }
int chain(struct node *n) { return n->next->value; }
int *field_address(struct node *n) { return &n->value; }
int checked_once(int *p) { return *p + *p; }
int tested_first(int *p) { return p ? *p : 0; }
int unevaluated(int *p) { return sizeof *p; }
int short_circuit(int *p, int c) { return c && *p; }
int call_result(void) { return *pointer(); }
int post_increment(int *p) { return *p++; }
void compound_assignment(int *p) { *p += number(); }
void bit_field(struct node *n) { n->flag = 1; }
void struct_copy(struct node *to, struct node *from) { *to = *from; }
int indirect_call(int (*f)(int)) { return f(1); }
int volatile_pointer(int *volatile *p) { return **p; }
int global_index(int i) { return table[i]; }
int unsigned_index(unsigned i) { return table[i]; }
int swapped_index(int i) { return i[table]; }
int index_with_effect(void) { return table[number()]; }
int index_incremented(int i) { return table[i++]; }
int masked_index(int i) { return table[i & 7]; }
int nested_index(int i) { return table[table[i]]; }
int two_dimensions(int i, int j) { return grid[i][j]; }
int member_array(struct node *n, int i) { return n->slots[i]; }
int statement_expression(int *p) {
  return ({
    number();
    *p;
  });
}
int generic_selection(int *p, int *q) { return _Generic(p, int *: *p, default: *q); }
int counted(int *WEAVEC_COUNTED_BY(n) p, size_t n, size_t i) { return p[i]; }
int variable_length(size_t n, size_t i) {
  char bytes[n];
  return bytes[i];
}
int cursor(int i) {
  int *p = table + 4;
  return p[i];
}
void assumption(int n) { WEAVEC_ASSUME(n > 0); }
int unsafe_block(int *p) {
  WEAVEC_UNSAFE { return *p; }
}
void fill(size_t n) { memset(table, 0, n); }
void fill_maybe_null(char *p, size_t n) { memset(p, 0, n); }
void copy_nothing(char *p) { memcpy(0, p, 0); }
void copy(char *to, char *from, size_t n) { memcpy(to, from, n); }
int lowered_violation(void) {
  int i = 8;
  return table[i];
}
