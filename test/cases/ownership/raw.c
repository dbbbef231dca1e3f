// A raw pointer, and what is loaded through it, belongs in unsafe code.
#include <stdlib.h>
#include <weavec.h>

struct device { int status; struct device *next; };
struct device *WEAVEC_RAW find_device(void);

int direct(struct device *WEAVEC_RAW d) {
  return d->status; // BUG: unsafe-operation definite
}
int loaded(struct device *WEAVEC_RAW d) {
  struct device *next;
  WEAVEC_UNSAFE { next = d->next; } // TRUSTED: temporal:unsafe
  return next->status; // BUG: unsafe-operation definite
}
void released(void) {
  free(find_device()); // BUG: unsafe-operation definite
}
int compared(struct device *WEAVEC_RAW d) { return d == NULL; }
