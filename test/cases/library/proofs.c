// CLEAN
// FLAGS: -fweavec-require=proven
// What calls establish is enough to prove these.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

size_t copied(void) {
  char name[9] = "four";
  strcat(name, "more");
  return strlen(name);
}
size_t terminated_by_hand(void) {
  char name[4];
  strncpy(name, "overlong", sizeof name);
  name[3] = 0;
  return strlen(name);
}
size_t terminated_before(void) {
  char name[4] = {0};
  strncpy(name, "overlong", sizeof name - 1);
  return strlen(name);
}
int formatted(int number) {
  char line[19];
  sprintf(line, "number %d", number);
  return puts(line);
}
size_t truncated(int number) {
  char line[4];
  snprintf(line, sizeof line, "%d", number);
  return strlen(line);
}
size_t line_read(void) {
  char line[16];
  return fgets(line, sizeof line, stdin) ? strlen(line) : 0;
}
size_t bytes_read(int descriptor) {
  char text[16];
  ssize_t count = read(descriptor, text, sizeof text - 1);
  if (count < 0)
    return 0;
  text[count] = 0;
  return strlen(text);
}
int scanned(void) {
  char word[8];
  int number;
  return sscanf("word 12", "%7s %d", word, &number);
}
char found(void) {
  char text[] = "key=value";
  return __builtin_expect(strlen(text) < sizeof text, 1) ? text[strlen(text)] : text[99];
}
