// A copy at an offset that skips the gap, into a live neighbour.
#include <stdlib.h>
#include <string.h>

struct message { char *data; };

void reassemble(struct message *message, long offset, const char *fragment, size_t size) {
  memcpy(message->data + offset, fragment, size); // TRAP: object
}

int main(int argc, char **argv) {
  struct message first, second;
  first.data = malloc(64);
  second.data = malloc(64);
  if (!first.data || !second.data) return 1;
  reassemble(&first, 64, "", argc - 1);
  reassemble(&first, second.data - first.data, "abc", argc + 3);
  return second.data[0];
}
