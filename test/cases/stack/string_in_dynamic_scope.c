// A string that a guard has passed is guarded again once its block from `alloca` may have ended.
#include "opaque.h"

#include <alloca.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
  char *text;
  size_t length;
  {
    char row[argc + 7];
    launder(row);
    text = alloca(argc + 15);
    strcpy(text, "abc");
    length = strlen(text);
  }
  return puts(text) + length; // TRAP: object|live
}
