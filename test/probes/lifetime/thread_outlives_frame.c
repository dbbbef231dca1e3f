// A thread reads its starter's local after the starter has returned.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;

static void *run(void *arg) {
  pthread_mutex_lock(&gate);
  printf("%d\n", *(int *)arg); // FAULT
  return NULL;
}

__attribute__((noinline)) static pthread_t start(void) {
#ifdef BUG
  int port = 80;
#else
  static int port = 80;
#endif
  pthread_t t;
  pthread_create(&t, NULL, run, &port);
  return t;
}

int main(void) {
  pthread_mutex_lock(&gate);
  pthread_t t = start();
  pthread_mutex_unlock(&gate);
  pthread_join(t, NULL);
}
