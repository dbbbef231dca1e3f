// CLEAN
// ALLOW: out-of-bounds
// ASAN
// A capacity beyond the buffer does no harm while the data fits.
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

void take(int from, FILE *stream, char *text, size_t capacity) {
  ssize_t count = read(from, text, capacity);
  printf("%.*s %d ", (int)count, text, snprintf(text, capacity, "%d", 1234567));
  printf("%s", fgets(text, capacity, stream) == text ? text : "moved");
  printf("%s\n", getcwd(text, capacity) == text ? text : "moved");
}

int main(int argc, char **argv) {
  int ends[2];
  if (pipe(ends) != 0 || write(ends[1], "01234567", 8) != 8 || chdir("/") != 0)
    return 1;
  FILE *stream = fmemopen("short\nrest", 10, "r");
  char *text = malloc(8), line[8];
  if (!text || !stream)
    return 1;
  take(ends[0], stream, text, 4096);
  int count = snprintf(line, sizeof line, "%d is too long", argc);
  fwrite(line, 1, count < (int)sizeof line ? count : sizeof line - 1, stdout);
  puts(inet_ntop(AF_INET, "\1\2\3\4", line, INET6_ADDRSTRLEN));
  printf("%zd ", sendmsg(-1, &(struct msghdr){.msg_iov = &(struct iovec){text, 8}, .msg_iovlen = 1}, 0));
  printf("%d\n", execve("", (char *[]){"sentinel", NULL}, NULL));
  fclose(stream);
  free(text);
}
