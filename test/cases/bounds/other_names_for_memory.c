// Memory may be reached by a way that its variable or its pointer does not show.
// FLAGS: -Wno-int-conversion
#define _GNU_SOURCE
#include <sched.h>
#include <stdlib.h>

int table[4], counter;
int same_counter __asm__("counter");

int shared_symbol(void) {
  counter = 0;
  same_counter = 4;
  return table[counter]; // NOT-PROVEN: spatial
}

int mirrored(unsigned char *ring) {
  ring[0] = 0;
  ring[4096] = 4;
  int index = ring[0];
  return table[index]; // NOT-PROVEN: spatial
}

int added_to_number(void) {
  char *block = calloc(8, 1);
  if (!block)
    return 0;
  long address = 0;
  address += block;
  free((void *)address);
  return block[0]; // TRAP: live|object
}

int rows_from_null(int width) {
  char *block = calloc(8, 1);
  if (!block)
    return 0;
  free((void *)((char(*)[width])block - (char(*)[width])0));
  return block[0]; // TRAP: live|object
}

cpu_set_t *wrapped_size(void) {
  cpu_set_t *set = CPU_ALLOC((size_t)-1);
  if (set)
    ((long *)set)[2] = 1; // NOT-PROVEN: spatial
  return set;
}

int main(int argc, char **argv) { return added_to_number() + rows_from_null(argc); }

__attribute__((overloadable)) static int at(int index) { return table[index]; } // NOT-PROVEN: spatial
int at_by_symbol(int) __attribute__((alias("_ZL2ati")));
int only_call(void) { return at(1); }

extern int same_local __asm__("static_local.own");

int static_local(void) {
  static int own;
  own = 1;
  same_local = 5;
  return table[own]; // NOT-PROVEN: spatial
}
