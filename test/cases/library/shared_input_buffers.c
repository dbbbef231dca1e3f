// Input that goes through a stand-in leaves what the call itself would have left.
// CLEAN
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

static volatile size_t claimed = 64;

int main(void) {
  int ends[2];
  char *text = calloc(16, 1);
  if (!text || socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) != 0)
    abort();
  write(ends[1], "abcdef", 6);
  write(ends[1], "XY", 2);
  struct iovec shared[2] = {{text, claimed}, {text, 2}};
  struct mmsghdr messages[2] = {{{.msg_iov = shared, .msg_iovlen = 1}}, {{.msg_iov = shared + 1, .msg_iovlen = 1}}};
  printf("%d\n", recvmmsg(ends[0], messages, 2, 0, NULL));
  puts(text);

  write(ends[1], "0123456789abcdefghijklmn", 24);
  struct iovec overwritten[2] = {{&overwritten[1], sizeof(struct iovec)}, {text, claimed}};
  printf("%zd\n", readv(ends[0], overwritten, 2));
  puts(text);
  free(text);

  struct {
    char word[8], *letters;
  } record = {"", "unset"};
  FILE *input = fmemopen("ab 1", 4, "r");
  if (!input)
    abort();
  printf("%d\n", fscanf(input, "%s %m[a-z]", record.word, &record.letters));
  printf("%d\n", record.letters == NULL);
  fclose(input);
}
