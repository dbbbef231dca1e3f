// Inline assembly costs no local its scope, and an `asm goto` ends the scopes that it leaves.
// RUN-INPUT: label
// RUN-INPUT: leaves
// RUN-INPUT: follows
// RUN-INPUT: bypasses
// RUN-INPUT: computed
// RUN-INPUT: variable
// RUN-INPUT: returned
// ALLOW: lifetime-too-short
#include <stdlib.h>
#include <string.h>

static char *volatile kept;
static void remember(char *bytes) { kept = bytes; }
static void (*volatile keep)(char *) = remember;

static int after_label(void) {
  __asm__("");
  {
    char first[8] = "text";
  again:
    keep(first);
    char second[24] = "text";
    keep(second);
  }
  return kept[0]; // TRAP: object|live
}

static int leaves_block(void) {
  int output;
  {
    char bytes[24] = "text";
    keep(bytes);
    __asm__ goto("movl $7, %0; jmp %l[outside]" : "=r"(output) : : : never, outside);
  }
never:
  abort();
outside:
  if (output != 7)
    abort();
  return kept[0]; // TRAP: object|live
}

static int follows_jump(void) {
  {
    char first[8] = "text";
    keep(first);
    __asm__ goto("" :::: outside);
    char second[24] = "text";
    keep(second);
  }
outside:
  return kept[0]; // TRAP: object|live
}

static int bypasses_declaration(void) {
  {
    __asm__ goto("jmp %l0" :::: inside);
    char bytes[24] = "text";
  inside:
    keep(bytes);
  }
  return kept[0]; // TRAP: object|live
}

static int beside_computed_goto(void) {
  void *volatile target = &&start;
  goto *target;
start: {
  char bytes[24] = "text";
  keep(bytes);
  __asm__ goto("jmp %l0" :::: outside);
}
outside:
  return kept[0]; // TRAP: object|live
}

static int leaves_variable_array(int count) {
  {
    char bytes[count];
    keep(bytes);
    __asm__ goto("jmp %l0" :::: outside);
  }
outside:
  return kept[0]; // TRAP: object|live
}

__attribute__((noinline)) static void leaves_and_returns(void) {
  {
    char bytes[24] = "text";
    keep(bytes);
    __asm__ goto("jmp %l0" :::: outside);
  }
outside:;
}

int main(int argc, char **argv) {
  if (!strcmp(argv[1], "label"))
    return after_label();
  if (!strcmp(argv[1], "leaves"))
    return leaves_block();
  if (!strcmp(argv[1], "follows"))
    return follows_jump();
  if (!strcmp(argv[1], "bypasses"))
    return bypasses_declaration();
  if (!strcmp(argv[1], "computed"))
    return beside_computed_goto();
  if (!strcmp(argv[1], "variable"))
    return leaves_variable_array(argc * 12);
  leaves_and_returns();
  return kept[0]; // TRAP: object|live
}
