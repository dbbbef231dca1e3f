// An early return leaves a stack node in a list.
#include <stdio.h>

struct waiter {
  struct waiter *next;
  int id;
};
static struct waiter *waiters;

__attribute__((noinline)) static int wait_for(int id, int timeout) {
  struct waiter w = {waiters, id};
  waiters = &w;
#ifdef BUG
  if (timeout) return -1;
#endif
  waiters = w.next;
  return 0;
}

int main(int argc, char **argv) {
  int sum = 0;
  wait_for(4, argc);
  for (struct waiter *w = waiters; w; w = w->next) sum += w->id; // FAULT
  printf("%d\n", sum);
}
