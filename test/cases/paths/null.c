// A result or an out-parameter that may be null, and is used without a test.
// TOOL
// FLAGS: -Wno-weavec-leak
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct user {
  struct user *next;
  const char *name;
  int age;
} *users;

size_t home_length(void) {
  return strlen(getenv("HOME")); // BUG: null-dereference possible
}
int first_byte(const char *path) {
  FILE *file = fopen(path, "r");
  return fgetc(file); // BUG: null-dereference possible
}
int tested_first(const char *path) {
  FILE *file = fopen(path, "r");
  return file ? fgetc(file) : -1;
}

static struct user *find(const char *name) {
  for (struct user *user = users; user; user = user->next)
    if (strcmp(user->name, name) == 0)
      return user;
  return NULL;
}
int age_of(const char *name) {
  return find(name)->age; // BUG: null-dereference possible
}
int known_to_be_there(void) { return find("root")->age; }

static int first_user(struct user **out) {
  if (!users)
    return -1;
  *out = users;
  return 0;
}
int failure_only_logged(void) {
  struct user *user = NULL;
  if (first_user(&user) != 0)
    puts("nobody");
  return user->age; // BUG: null-dereference possible
}
int never_set(void) {
  struct user *user;
  if (first_user(&user) < 0)
    puts("nobody");
  return user->age; // BUG: use-of-uninitialized possible
}
int failure_handled(void) {
  struct user *user;
  if (first_user(&user) != 0)
    return 0;
  return user->age;
}

int main(int argc, char **argv) { return age_of(argv[argc - 1]); }

struct link { struct link *next; int key, value; };
int past_the_end(struct link *link, int key) {
  while (link && link->key != key) link = link->next;
  return link->value; // BUG: null-dereference possible
}
