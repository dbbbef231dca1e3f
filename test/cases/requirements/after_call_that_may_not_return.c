// What follows a call that may be meant not to return is no error in the caller.
#define _GNU_SOURCE
#include <error.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

static void replaced(int *failed) {
  execl("/bin/true", "true", (char *)0);
  *failed = 1;
}

static void ended(int *failed) {
  syscall(SYS_exit_group, 0);
  *failed = 1;
}

static void complained(int *failed) {
  error_at_line(1, 0, "file", 1, "text");
  *failed = 1;
}

static void cancelled(int *failed) {
  pthread_testcancel();
  *failed = 1;
}

static void unblocked(int *failed, const sigset_t *mask) {
  sigprocmask(SIG_UNBLOCK, mask, NULL);
  *failed = 1;
}

static void queued(int *failed) {
  sigqueue(getpid(), SIGTERM, (union sigval){0});
  *failed = 1;
}

void run(int which, const sigset_t *mask) {
  switch (which) {
  case 0:
    return replaced(NULL); // BUG: null-dereference possible
  case 1:
    return ended(NULL); // BUG: null-dereference possible
  case 2:
    return complained(NULL); // BUG: null-dereference possible
  case 3:
    return cancelled(NULL); // BUG: null-dereference possible
  case 4:
    return unblocked(NULL, mask); // BUG: null-dereference possible
  default:
    return queued(NULL); // BUG: null-dereference possible
  }
}
