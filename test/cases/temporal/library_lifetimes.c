// Line buffers that move, mappings, and what a thread is given.
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

int repeated_lines(FILE *input) {
  char *line = NULL, *previous = NULL;
  size_t capacity = 0;
  int count = 0;
  while (getline(&line, &capacity, input) > 0) {
    count += previous && strcmp(previous, line) == 0; // BUG: use-after-free possible
    previous = line;
  }
  free(line);
  return count;
}
int last_line(FILE *input) {
  char *line = NULL, *last = NULL;
  size_t capacity = 0;
  while (getline(&line, &capacity, input) != -1)
    last = line;
  int first = last ? last[0] : 0;
  free(line);
  return first;
}

static char *map(size_t size) { return mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }
void mapping_given_to_free(void) {
  free(map(4096)); // BUG: mismatched-release
}
int unmapped(size_t size) {
  char *pages = map(size);
  munmap(pages, size);
  return pages[0]; // BUG: use-after-free possible
}
int partly_unmapped(void) {
  char *pages = map(8192);
  munmap(pages, 4096);
  return pages[4096];
}

static sem_t copied;
static void *consume(void *job) {
  free(job);
  return NULL;
}
static void *inspect(void *job) {
  long value = *(int *)job;
  sem_post(&copied);
  return (void *)value;
}
int freed_by_its_thread(int *job) {
  pthread_t thread;
  pthread_create(&thread, NULL, consume, job);
  pthread_join(thread, NULL);
  return *job; // BUG: use-after-free possible
}
void freed_under_its_thread(int *job) {
  pthread_t thread;
  pthread_create(&thread, NULL, inspect, job);
  free(job); // BUG: use-after-free possible
  pthread_join(thread, NULL);
}
void freed_once_it_is_copied(int *job) {
  pthread_t thread;
  pthread_create(&thread, NULL, inspect, job);
  sem_wait(&copied);
  free(job);
  pthread_join(thread, NULL);
}
void freed_if_it_never_started(int *job) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, consume, job) != 0)
    free(job);
  else
    pthread_join(thread, NULL);
}
