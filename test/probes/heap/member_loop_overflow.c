// A helper copies a name over the next member.
#include <stdio.h>
#include <stdlib.h>

struct user {
  char name[8];
  int admin;
};

static void copy(char *to, const char *from, size_t max) {
  size_t i = 0;
  for (; from[i] && i < max; i++) to[i] = from[i]; // FAULT
}

int main(int argc, char **argv) {
  struct user *u = calloc(1, sizeof *u);
  if (!u) return 1;
#ifdef BUG
  copy(u->name, argc > 1 ? argv[1] : "mallory123", sizeof *u);
#else
  copy(u->name, argc > 1 ? argv[1] : "mallory123", sizeof u->name - 1);
#endif
  printf("%d\n", u->admin);
  free(u);
}
