// Each way to write the distance between two objects moves a pointer from one to the other.
// CLEAN
#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SEPARATE __attribute__((noinline)) static

SEPARATE char added(char *cursor, char *old, char *fresh) { return cursor[fresh - old]; }
SEPARATE char swapped(char *cursor, char *old, char *fresh) { return (fresh - old)[cursor]; }
SEPARATE char subtracted(char *cursor, char *old, char *fresh) { return *(cursor - (old - fresh)); }
SEPARATE char from_number(char *cursor, uintptr_t old, char *fresh) { return cursor[(uintptr_t)fresh - old]; }

SEPARATE char sometimes(char *cursor, char *old, char *fresh) {
  ptrdiff_t moved = 0;
  if (fresh)
    moved = fresh - old;
  cursor += moved;
  return *cursor;
}

SEPARATE char in_rows(int width, char (*row)[width], char *old, char *fresh) { return row[(fresh - old) / width][1]; }

SEPARATE char beside_setjmp(char *cursor, char *old, char *fresh) {
  jmp_buf escape;
  if (setjmp(escape))
    return 0;
  ptrdiff_t moved = fresh - old;
  return cursor[moved];
}

SEPARATE void replace(char **block, char *fresh) { *block = fresh; }

SEPARATE char set_by_callee(char *cursor, char *old, char *fresh) {
  jmp_buf escape;
  if (setjmp(escape))
    return 0;
  char *block = old;
  replace(&block, fresh);
  return cursor[block - old];
}

SEPARATE char in_callee(char *cursor, char *old, char *fresh) { return cursor[fresh - old]; }
SEPARATE char handed_on(char *cursor, char *old, char *fresh) { return in_callee(cursor, old, fresh); }

SEPARATE char from_local(char *fresh) {
  char small[8] = "small";
  ptrdiff_t moved = 0;
  if (*fresh)
    moved = fresh - small;
  char *cursor = small + 1;
  return cursor[moved];
}

static char *shifted(char *cursor, ptrdiff_t by) { return cursor + by; }

static char first[32] = "first", second[32] = "second";

int main(void) {
  char *old = memset(malloc(32), 'o', 32), *fresh = memset(malloc(32), 'f', 32), *cursor = old + 3;
  printf("%c%c%c", added(cursor, old, fresh), swapped(cursor, old, fresh), subtracted(cursor, old, fresh));
  printf("%c%c", from_number(cursor, (uintptr_t)old, fresh), sometimes(cursor, old, fresh));
  printf("%c%c\n", in_rows(4, (void *)old, old, fresh), beside_setjmp(cursor, old, fresh));
  printf("%c%c%c\n", set_by_callee(cursor, old, fresh), handed_on(cursor, old, fresh), from_local(fresh));
  printf("%c%c\n", *(first + (second - first)), *shifted(first + 1, second - first));
}
