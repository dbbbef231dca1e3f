// A detached thread reads its task after the function that started it has freed it.
// TOOL
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct task { int id; };

static void *work(void *argument) {
  struct task *task = argument;
  printf("%d\n", task->id);
  return NULL;
}

int main(void) {
  for (int id = 0; id < 3; id++) {
    pthread_t thread;
    struct task *task = malloc(sizeof *task);
    if (!task) return 1;
    task->id = id;
    if (pthread_create(&thread, NULL, work, task) == 0) pthread_detach(thread);
    free(task); // BUG: use-after-free possible
  }
  sleep(1);
}
