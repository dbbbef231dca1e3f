// measure RESULT PROGRAM ARGUMENT...: runs a program and writes what it and all of its descendants cost.
// Unlike time(1) it adopts and waits for orphans, so a compiler's resident workers are counted.
#include <err.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

static double seconds(struct timeval time) { return time.tv_sec + time.tv_usec / 1e6; }

int main(int argc, char **argv) {
  if (argc < 3)
    errx(2, "usage: measure RESULT PROGRAM ARGUMENT...");
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
    err(2, "prctl");
  double start = now();
  pid_t child = fork();
  if (child == 0)
    execvp(argv[2], argv + 2);
  if (child <= 0)
    err(2, "%s", argv[2]);
  int status;
  waitpid(child, &status, 0);
  double wall = now() - start;
  while (wait(NULL) > 0)
    ;

  struct rusage usage;
  getrusage(RUSAGE_CHILDREN, &usage);
  FILE *result = fopen(argv[1], "w");
  if (!result)
    err(2, "%s", argv[1]);
  fprintf(result, "{\"cpu\": %f, \"wall\": %f, \"peakMiB\": %f}\n",
          seconds(usage.ru_utime) + seconds(usage.ru_stime), wall, usage.ru_maxrss / 1024.0);
  fclose(result);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
