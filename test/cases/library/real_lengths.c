// The quick bound on a number's length is never short: each buffer that lacks one byte is stopped.
// Only then does the program reach its last line.
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
  const char *formats[] = {"%g", "%#.0g", "%.17g", "%e", "%#.0e", "%f", "%#.0f", "%a", "%#.0a"};
  double values[] = {-1.2345678901234567e-308, -0.00012345678901234567, -1.7e308, -999.9999999, -1.0 / 0};
  for (int format = 0; format < 9; format++) {
    for (int value = 0, status; value < 5; value++) {
      char *buffer = malloc(snprintf(NULL, 0, formats[format], values[value]));
      if (!fork()) {
        close(STDERR_FILENO);
        _exit(sprintf(buffer, formats[format], values[value]) < 0);
      }
      wait(&status);
      if (!status)
        return 0;
      free(buffer);
    }
  }
  volatile int end = 9;
  return !formats[end]; // TRAP: index
}
