// CLEAN
#include <stdio.h>
struct box { int value; };
#define TRY(p) ({ struct box *tried = (p); if (!tried) goto failed; tried; })
static void set(int *to, int value) { *to = value; }
void (*volatile store)(int *, int) = set;
static int read_or_default(struct box *box) {
  int value = TRY(box)->value;
  {
    int result;
    if (value) store(&result, value);
    else
    failed:
      store(&result, -1);
    return result;
  }
}
int main(int argc, char **argv) {
  struct box box = {7};
  printf("%d %d\n", read_or_default(&box), read_or_default(argc > 1 ? &box : NULL));
}
