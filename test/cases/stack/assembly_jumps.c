// A local whose declaration an `asm goto` bypasses is alive and reads zero. One that it does not bypass still dies.
#include <stdlib.h>

static char *volatile kept;
static void remember(char *bytes) { kept = bytes; }
static void (*volatile keep)(char *) = remember;

__attribute__((noinline)) static int past_dead_code(void) {
  {
    __asm__ goto("jmp %l0" :::: inside);
    return -1;
    char bytes[24];
  inside:
    bytes[1] += 1;
    keep(bytes);
    int value = kept[1];
    kept = NULL;
    return value;
  }
}

__attribute__((noinline)) static int back_into_block(void) {
  int rounds = 0;
  {
    char moved[24], staying[300];
  inside:
    moved[1] = staying[1] = ++rounds;
    keep(moved);
    rounds = kept[1];
    keep(staying);
    rounds = kept[1];
  }
  if (rounds < 3)
    __asm__ goto("jmp %l0" :::: inside);
  return rounds;
}

__attribute__((noinline)) static void past_every_use(void) {
  {
    __asm__ goto("jmp %l0" :::: inside);
    char bytes[24];
    bytes[1] = 1;
    keep(bytes);
    kept = NULL;
  inside:;
  }
}

int main(void) {
  past_every_use();
  if (past_dead_code() != 1 || past_dead_code() != 1 || back_into_block() != 3)
    abort();
  {
    char bytes[24];
    __asm__ goto("jmp %l0" :::: within);
  within:
    keep(bytes);
  }
  return kept[0]; // TRAP: object|live
}
