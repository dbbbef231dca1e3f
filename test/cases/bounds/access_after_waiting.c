// CLEAN
// ALLOW: out-of-bounds
// An access behind a wait that may never end asks nothing of the callers.
#include <signal.h>
#include <unistd.h>
static volatile int busy = 1;
static void leave(int signal) { _exit(0); }
static void await(void) {
  while (__atomic_load_n(&busy, __ATOMIC_ACQUIRE)) {
  }
}
static int after_call(char *bytes) {
  await();
  return bytes[9];
}
static int after_loop(char *bytes) {
  while (busy) {
  }
  return bytes[9];
}
int main(int argc, char **argv) {
  char pair[2] = {0};
  signal(SIGALRM, leave);
  ualarm(1000, 0);
  return argc > 1 ? after_call(pair) : after_loop(pair);
}
