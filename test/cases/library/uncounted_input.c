// The bytes that a call stores are not always those that its result counts.
// CLEAN
// ALLOW: out-of-bounds
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static volatile size_t claimed = 30;

int main(void) {
  int ends[2];
  char *buffer = malloc(24);
  if (!buffer || socketpair(AF_UNIX, SOCK_DGRAM, 0, ends))
    abort();
  memset(buffer, 'x', 24);
  // The data is stored before the address's length is refused.
  write(ends[1], "hello", 5);
  struct sockaddr address;
  printf("%zd", recvfrom(ends[0], buffer, claimed, 0, &address, &(socklen_t){-1}));
  printf(" %.24s\n", buffer);
  // The address is stored after the data.
  bind(ends[1], &(struct sockaddr){AF_UNIX}, sizeof(sa_family_t));
  write(ends[1], "world", 5);
  recvmsg(ends[0], &(struct msghdr){buffer, claimed, &(struct iovec){buffer, claimed}, 1}, 0);
  printf("%d\n", buffer[0]);
  write(ends[1], "again", 5);
  recvmsg(ends[0], &(struct msghdr){buffer, 2, &(struct iovec){buffer, claimed}, 1}, 0);
  printf("%d %c\n", buffer[0], buffer[2]);
  // The entry for "." ends in padding.
  printf("%zd", getdents64(open("/proc/self/fd", O_RDONLY), buffer, claimed));
  printf(" %.3s\n", buffer + 21);
  free(buffer);
}
