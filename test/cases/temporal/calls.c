// What a call does to a pointer: known from a body, kept open by a doubt, or taken on trust.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

void consume(char *text);
void destroy(char *text) __attribute__((nonnull));
int wants_release(void);

char after_unknown_callee(void) {
  char *text = calloc(1, 8);
  if (!text) return 0;
  consume(text);
  return text[0]; // GUARDED: temporal:unknown-callee
}
char nonnull_says_nothing_of_ownership(char *text) {
  destroy(text);
  return text[0]; // GUARDED: temporal:unknown-callee
}
int columns(int descriptor) {
  struct winsize size;
  if (ioctl(descriptor, TIOCGWINSZ, &size) == -1) return 80; // PROVEN: temporal
  return size.ws_col;
}

static char *shared;
static void *worker(void *argument) {
  if (argument) free(shared);
  return argument;
}
char after_a_thread(void) {
  pthread_t thread;
  shared = calloc(1, 4);
  if (!shared) return 0;
  pthread_create(&thread, NULL, worker, NULL);
  pthread_join(thread, NULL);
  return shared[0]; // TRUSTED: temporal:concurrency
}

static char *grow(char *old, size_t used, size_t size) {
  char *grown = malloc(size);
  if (grown && old) {
    memcpy(grown, old, used);
    free(old);
  }
  return grown;
}
char result_selects_the_release(char *text) {
  if (!text) return 0;
  char *grown = grow(text, 1, 8);
  if (!grown) return text[0];
  free(grown);
  return text[0]; // BUG: use-after-free definite
}
static char *replace_sometimes(char *old) {
  int release = wants_release();
  char *fresh = malloc(8);
  if (fresh && release) free(old);
  return fresh;
}
char result_leaves_a_doubt(char *text) {
  char *fresh = replace_sometimes(text);
  if (!fresh) return 0;
  free(fresh);
  return text[0]; // GUARDED: temporal:may-released
}
char resized_to_nothing(char *text) {
  char *resized = realloc(text, 0);
  if (!resized) return text[0]; // BUG: use-after-free
  free(resized);
  return 0;
}

struct reader { char *data, *cursor; };
void cursor_may_alias(struct reader *reader) {
  free(reader->data);
  reader->cursor[0] = 0; // GUARDED: temporal:may-alias-released
}
