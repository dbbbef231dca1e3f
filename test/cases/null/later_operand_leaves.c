// A null pointer is no fault if an operand that comes before its use never ends.
// CLEAN
#include <setjmp.h>
#include <stddef.h>

struct pair {
  long first, second, third;
};

static jmp_buf back;
static volatile int leaves = 1;
static int last;

static int fail(void) {
  if (leaves)
    longjmp(back, 1);
  return 0;
}

static struct pair make(void) { return (struct pair){fail()}; }

int chosen(int *items, int count, int index) { return items[index < count ? index : fail()]; }
int assigned(int *items) { return *(items + (last = fail())); }
int called(int (*function)(int)) { return function(fail()); }
void filled(struct pair *pairs, int index) { pairs[index] = make(); }

int returned(int *items) {
  return items[({
    if (leaves)
      return 0;
    1;
  })];
}

int main(int argc, char **argv) {
  void *volatile none = NULL;
  if (!setjmp(back))
    chosen(none, 0, argc);
  if (!setjmp(back))
    assigned(none);
  if (!setjmp(back))
    called(none);
  if (!setjmp(back))
    filled(none, argc);
  return returned(none);
}
