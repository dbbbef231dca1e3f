// What a thread or a handler shares is trusted, on both sides.
// CLEAN
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

static char *shared, *pending, *mine;

static void *worker(void *unused) {
  shared[0] = 1; // TRUSTED: temporal:concurrency
  free(shared);
  return NULL;
}
static void handler(int number) { pending = NULL; }

int start(void) {
  pthread_t thread;
  signal(SIGINT, handler);
  pthread_create(&thread, NULL, worker, NULL);
  if (pending) pending[0] = 1; // TRUSTED: temporal:concurrency
  mine[0] = 1;                 // PROVEN: temporal
  return shared[0];            // TRUSTED: temporal:concurrency
}
