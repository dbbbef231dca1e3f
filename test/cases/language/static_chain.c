// The call inside `__builtin_call_with_static_chain` stays a call, and its arguments come after the chain.
// FLAGS: -w
#include <stdlib.h>
int table[4];
static int same(int value) { return value; }
int (*volatile through)(int) = same;
int main(int argc, char **argv) {
  int i = 0;
  if (__builtin_call_with_static_chain(through(1), table) + __builtin_call_with_static_chain(atoi(*argv), table) != 1)
    abort();
  __builtin_call_with_static_chain(same(i = 4), (i = 0, table));
  return table[i]; // TRAP: index
}
