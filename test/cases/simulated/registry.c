// Another unit keeps a local, a counted object and the directory part of a path.
// TOOL
// UNITS: registry.unit.c
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

struct shared { int references; };
void subscribe(const char *event, void (*handler)(void *), void *context);
void publish(const char *event);

static void count(void *context) { ++*(int *)context; } // BUG: lifetime-too-short possible
static void show(void *context) { *(char *)context = '/'; } // BUG: use-after-free possible

static void release(void *context) {
  struct shared *shared = context;
  if (--shared->references == 0) free(shared); // BUG: use-after-free possible
}

static void watch(void) {
  int clicks = 0;
  subscribe("click", count, &clicks);
  publish("click");
}

int main(int argc, char **argv) {
  struct shared *shared = calloc(1, sizeof *shared);
  char *path = strdup("/etc/app/settings");
  if (!shared || !path || argc < 2) return 1;
  watch();
  subscribe("open", show, dirname(path));
  free(path);
  shared->references = 2;
  for (int i = 0; i < 3; i++) subscribe("close", release, shared);
  publish(argv[1]);
}
