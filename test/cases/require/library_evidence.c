// FLAGS: -fweavec-require=proven -fno-weavec-zero-init -ferror-limit=0
// A call of the library is proven only with evidence for all that it needs.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void finish(void) { fclose(stdout); }
static void greet(void) { puts("hello"); }

void before_closing(void) {
  greet();
  finish();
}

void after_closing(int early) {
  if (early)
    finish();
  greet(); // BUG: unresolved-operation
}

static const char KEY[8] = "key";
void wipe(void) { memset((char *)KEY, 0, 4); } // BUG: unresolved-operation
void overwrite(void) { ((char *)KEY)[0] = 0; } // BUG: unresolved-operation

void never_ended(int count, ...) {
  va_list list;
  va_start(list, count); // BUG: unresolved-operation
}

void sometimes_ended(int count, ...) {
  va_list list;
  va_start(list, count); // BUG: unresolved-operation
  if (count)
    va_end(list);
}

void sometimes_started(int count, ...) {
  va_list list;
  if (count)
    va_start(list, count);
  va_end(list); // BUG: unresolved-operation
}

int unset(void) {
  char bytes[4];
  return memcmp(bytes, "abcd", 4); // BUG: unresolved-operation
}

int set(void) {
  char filled[4], given[4] = "abc";
  memset(filled, 1, 4);
  return memcmp(filled, given, 4);
}

static void say_list(const char *format, va_list list) { vprintf(format, list); }

static void say(const char *format, ...) {
  va_list list;
  va_start(list, format);
  say_list(format, list);
  va_end(list);
}

static void say_directly(const char *format, ...) {
  va_list list;
  va_start(list, format);
  vprintf(format, list);
  va_end(list);
}

void directly(void) { say_directly("%d\n", 1); }
void literal(void) { say("%d %s\n", 1, "word"); }
void unknown_string(const char *word) { say("%s\n", word); } // BUG: unresolved-operation
