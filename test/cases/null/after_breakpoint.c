// A breakpoint's handler may end the program before the access.
// CLEAN
// FLAGS: -fno-weavec-runtime
#include <signal.h>
#include <unistd.h>

static void leave(int signal) { _exit(0); }

static void set(int *place) {
  __builtin_debugtrap();
  *place = 1;
}

int main(int argc, char **argv) {
  signal(SIGTRAP, leave);
  set(argc > 5 ? &argc : 0);
}
