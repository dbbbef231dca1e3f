// Objects that are handed to a thread, in code without a main.
// TOOL
// FLAGS: -Wno-weavec-leak
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *show(void *job) {
  printf("%d\n", *(int *)job);
  return NULL;
}
static void *consume(void *job) {
  printf("%d\n", *(int *)job);
  free(job);
  return NULL;
}
static int spawn(int *job) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, show, job) != 0) return -1;
  pthread_detach(thread);
  return 0;
}

void freed_after_a_wrapper(int *job) {
  if (spawn(job) != 0) return;
  free(job); // BUG: use-after-free possible
}
void freed_if_it_never_started(int *job) {
  if (spawn(job) != 0) free(job);
}
void freed_after_a_wait(int *job, int pipe, volatile int *done) {
  char byte;
  if (spawn(job) != 0) return;
  if (!done)
    read(pipe, &byte, 1);
  else
    while (!*done) continue;
  free(job);
}
int used_once_it_is_the_threads(int *job) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, consume, job) != 0) return *job;
  pthread_detach(thread);
  return *job; // BUG: use-after-free possible
}
int given_a_local(void) {
  int job = 1;
  pthread_t thread;
  if (pthread_create(&thread, NULL, show, &job) != 0) return -1;
  return pthread_detach(thread); // BUG: lifetime-too-short possible
}
int joined_in_time(void) {
  int job = 1;
  pthread_t thread;
  if (pthread_create(&thread, NULL, show, &job) != 0) return -1;
  return pthread_join(thread, NULL);
}
