// Correct: handler frames are chained through a global and unwound by longjmp.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct frame {
  jmp_buf env;
  struct frame *up;
};
static struct frame *top;

static void deep(int n) {
  char pad[40];
  snprintf(pad, sizeof pad, "%d", n);
  if (!n) longjmp(top->env, 1);
  deep(n - 1);
  puts(pad);
}

static int protect(int n) {
  struct frame f;
  char *volatile buf = NULL;
  f.up = top;
  top = &f;
  if (!setjmp(f.env)) {
    buf = malloc(8);
    deep(n);
    free(buf);
    top = f.up;
    return 0;
  }
  free(buf);
  top = f.up;
  return 1;
}

static int wide(void) {
  char big[900];
  memset(big, 1, sizeof big);
  int s = 0;
  for (char *p = big; p < big + 900; p++) s += *p;
  return s;
}

int main(void) {
  printf("%d %d\n", protect(6), protect(2));
  printf("%d %d\n", wide(), top == NULL);
}
