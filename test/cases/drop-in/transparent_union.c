// With _GNU_SOURCE the socket calls take their address in a transparent union. The pointer in it is what counts.
#define _GNU_SOURCE
// RUN-INPUT:
// RUN-INPUT: overflow
#include <sys/socket.h>
#include <sys/un.h>

int main(int argc, char **argv) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  socklen_t length = sizeof address;
  bind(-1, (struct sockaddr *)&address, sizeof address);
  getsockname(-1, (struct sockaddr *)&address, &length);
  accept(-1, 0, 0);
  connect(-1, (struct sockaddr *)&address, sizeof address + 8 * (argc - 1)); // TRAP: len|object
  return 0;
}
