// With MSG_TRUNC, TCP counts the bytes that it discards, and leaves the buffer alone.
// CLEAN
// ALLOW: out-of-bounds
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile size_t claimed = 10;

int main(void) {
  int listener = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
  struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  if (bind(listener, (void *)&address, size) || listen(listener, 1) ||
      getsockname(listener, (void *)&address, &size) || connect(client, (void *)&address, size))
    abort();
  int server = accept(listener, NULL, NULL);
  char *text = strdup("kept");
  if (!text)
    abort();
  write(client, "0123456789012345678901234567890123456789", 40);
  printf("%zd\n", recv(server, text, claimed, MSG_TRUNC));
  printf("%zd\n", recvfrom(server, text, claimed, MSG_TRUNC, NULL, NULL));
  struct iovec vector = {text, claimed};
  printf("%zd\n", recvmsg(server, &(struct msghdr){.msg_iov = &vector, .msg_iovlen = 1}, MSG_TRUNC));
  puts(text);
  free(text);
}
