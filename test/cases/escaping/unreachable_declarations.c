// A local moves even if only a jump past its declaration reaches it, and starts as zeroes.
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
#include <stdlib.h>

static char *kept;
static void remember(char *bytes) {
  if (bytes[0] || bytes[23]++)
    abort();
  kept = bytes;
}
static void (*volatile keep)(char *) = remember;

__attribute__((noinline)) static void before_case(int kind) {
  switch (kind) {
    char bytes[24];
  case 0:
    bytes[1] = 1;
    keep(bytes);
  }
}

__attribute__((noinline)) static void after_goto(int kind) {
  goto past;
  char unused, bytes[24];
past:
  bytes[1] = 1;
  keep(bytes);
}

__attribute__((noinline)) static void between_handlers(int kind) {
  static void *const handlers[] = {&&stop, &&stop, &&lend};
  goto *handlers[kind];
stop:
  return;
  char bytes[24];
lend:
  bytes[1] = 1;
  keep(bytes);
}

__attribute__((noinline)) static char read_under_newer_frame(void) {
  char page[4096];
  __asm__ volatile("" : : "r"(page) : "memory");
  return *(volatile char *)kept + page[0]; // TRAP: object|live
}

int main(int argc, char **argv) {
  static void (*const lenders[])(int) = {before_case, after_goto, between_handlers};
  int kind = atoi(argv[1]);
  lenders[kind](kind);
  lenders[kind](kind);
  return read_under_newer_frame();
}
