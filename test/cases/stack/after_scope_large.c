// Large locals that are live together gain nothing from sharing slots, so their scopes are still followed.
#include "opaque.h"

int main(void) {
  char outer[2000], *kept;
  launder(outer);
  {
    char inner[1000];
    kept = launder(inner);
  }
  return kept[500]; // TRAP: live
}
