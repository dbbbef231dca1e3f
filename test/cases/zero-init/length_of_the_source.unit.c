#include <string.h>

// Older C libraries have none.
size_t strlcpy(char *to, const char *from, size_t room) {
  size_t length = strlen(from), kept = length < room ? length : room - 1;
  memcpy(to, from, kept);
  to[kept] = 0;
  return length;
}
