// A local that is declared before the first case ends with its switch.
#include <stdlib.h>

static char *volatile kept;

int main(int argc, char **argv) {
  switch (argc) {
    char bytes[24];
  case 1:
    kept = bytes;
    if (kept[23])
      abort();
  }
  return kept[0]; // TRAP: object|live
}
