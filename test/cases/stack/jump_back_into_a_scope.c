// `longjmp` may return to a scope that has ended, and may leave a function by an exit that no scope leads to.
// CLEAN
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

static jmp_buf again;

static void fill(char *text) { strcpy(text, "abc"); }
static void (*volatile write_into)(char *) = fill;

__attribute__((noinline)) static void reenter(void) {
  {
    char text[8];
    int second = setjmp(again);
    write_into(text);
    puts(text);
    if (second) return;
  }
  longjmp(again, 1);
}

__attribute__((noinline)) static void leave_early(void) {
  if (setjmp(again)) return;
  char text[200];
  write_into(text);
  longjmp(again, 1);
}

// Its array lies where those frames did, and writes marks only at its own ends.
__attribute__((noinline)) static int sum(int count) {
  char bytes[count];
  int total = 0;
  memset(bytes, 1, count);
  for (char *volatile next = bytes; next < bytes + count; next++) total += *next;
  return total;
}

int main(int argc, char **argv) {
  reenter();
  leave_early();
  printf("%d\n", sum(2000 * argc));
}
