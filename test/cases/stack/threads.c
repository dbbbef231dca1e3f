// A thread's locals have gaps, and a stack that is reused after an exit or a cancellation has no marks.
// FLAGS: -pthread
#include "opaque.h"

#include <pthread.h>

static void leave(void) { pthread_exit(NULL); }
static void cancel(void) {
  pthread_cancel(pthread_self());
  pthread_testcancel();
}
static void cleanup(void *unused) { probe_stack(); }

static void *abandon(void *how) {
  probe_stack();
  pthread_cleanup_push(cleanup, NULL);
  descend(20, (void (*)(void))how);
  pthread_cleanup_pop(0);
  return NULL;
}

static void *overflow(void *unused) {
  char name[10];
  ((char *)launder(name))[10] = 0; // TRAP: object
  return NULL;
}

static void run(void *(*body)(void *), void *argument) {
  pthread_t thread;
  pthread_create(&thread, NULL, body, argument);
  pthread_join(thread, NULL);
}

int main(void) {
  run(abandon, leave);
  run(abandon, cancel);
  run(abandon, leave);
  run(overflow, NULL);
}
