// The library frees a result of its own when it gives the next, so an earlier guard does not cover a later use.
// ALLOW: use-after-free
#include <libintl.h>
#include <string.h>

int message(void) {
  char *text = strerror(9999);
  int first = text[0];
  strerror(9998);
  return first + text[0]; // TRAP: live
}

int domain(void) {
  char *name = textdomain("first");
  int first = name ? name[0] : 0;
  textdomain("second");
  return name ? first + name[0] : 0; // TRAP: live
}

int main(void) { return message() + domain(); }
