// A guard waits for a struct value that a builtin computes.
// CLEAN
#include <stdio.h>
struct box { long value; };
static int calls;
static long next(void) { return ++calls; }
static long add(struct box a, struct box b) { return a.value + b.value; }
void fill(struct box *to, _Atomic struct box *shared) {
  to[0] = __builtin_bit_cast(struct box, next());
  to[1] = __c11_atomic_exchange(shared, to[0], __ATOMIC_SEQ_CST);
  to[2] = (next(), __c11_atomic_load(shared, __ATOMIC_SEQ_CST));
  to[3].value = add(to[1], (struct box)__builtin_bit_cast(struct box, next()));
}
int main(void) {
  struct box boxes[4];
  _Atomic struct box shared = (struct box){7};
  fill(boxes, &shared);
  for (int i = 0; i < 4; i++) printf("%ld\n", boxes[i].value);
}
