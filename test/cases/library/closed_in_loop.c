// The round before may have closed the stream.
// FLAGS: -w
#include <stdio.h>

int main(int argc, char **argv) {
  FILE *stream = fopen("/dev/null", "r");
  if (!stream)
    return 1;
  for (int round = 0; round <= argc; round++)
    fclose(stream); // TRAP: live
}
