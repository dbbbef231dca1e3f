// What calls do not establish.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

size_t failed_line(FILE *stream) {
  char line[16];
  fgets(line, sizeof line, stream);
  return strlen(line); // NOT-PROVEN: spatial
}
size_t short_read(int descriptor) {
  char text[16];
  if (read(descriptor, text, sizeof text) <= 0)
    return 0;
  return strlen(text); // NOT-PROVEN: spatial
}
char would_have_written(const char *text) {
  char line[16];
  int count = snprintf(line, sizeof line, "%s", text);
  if (count < 0)
    return 0;
  return line[count]; // NOT-PROVEN: spatial
}
size_t bounded_copy(const char *text) {
  char name[8] = {0};
  strncpy(name, text, sizeof name);
  return strlen(name); // NOT-PROVEN: spatial
}
size_t overwritten(int index) {
  char name[4] = "abc";
  name[index & 3] = 'x';
  return strlen(name); // NOT-PROVEN: spatial
}
void change(char *text);
void changed_since(char *text) {
  char copy[8];
  if (strlen(text) >= sizeof copy)
    return;
  change(text);
  strcpy(copy, text); // NOT-PROVEN: spatial
}
