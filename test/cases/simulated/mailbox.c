// A consumer frees each message while its producer waits. Sleeping, and a test of a real number, decide nothing.
// TOOL
// ALLOW: leak
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int *mailbox;

static void *consume(void *last) {
  usleep(10);
  *(int *)last = 0;
  pthread_mutex_lock(&lock);
  for (;; pthread_cond_wait(&changed, &lock)) {
    free(mailbox);
    mailbox = NULL;
    pthread_cond_signal(&changed);
  }
}

static int weigh(double weight) {
  int *box = calloc(1, sizeof *box), *shelf[2] = {box, NULL}, result = 0;
  if (box && weight > 1.5) free(shelf[rand() * 0]);
  if (box && weight <= 1.5) result = *box;
  return result;
}

int main(void) {
  pthread_t consumer;
  int *last = malloc(sizeof *last), *message = calloc(1, sizeof *message);
  if (!last || !message || pthread_create(&consumer, NULL, consume, last)) return 1;
  sleep(1);
  free(last);
  weigh(drand48());
  pthread_mutex_lock(&lock);
  mailbox = message;
  pthread_cond_signal(&changed);
  while (mailbox) pthread_cond_wait(&changed, &lock);
  return *message; // BUG: use-after-free possible
}
