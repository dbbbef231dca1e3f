// The bug needs lines of two shapes that name one key, and enough of them to make the table grow.
// RUN-INPUT: < /dev/null
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct item { char name[16]; int stock; };
static struct item *items, *ordered[100];
static size_t count, capacity, orders;

int main(void) {
  char line[128], *fields[5];
  while (fgets(line, sizeof line, stdin)) {
    int n = 0;
    for (char *field = strtok(line, ",\n"); field && n < 5; field = strtok(NULL, ",\n")) fields[n++] = field;
    if (n == 3 && strcmp(fields[0], "ITEM") == 0) {
      if (count == capacity && !(items = realloc(items, (capacity += 16) * sizeof *items))) return 1;
      snprintf(items[count].name, sizeof items->name, "%s", fields[1]);
      items[count++].stock = atoi(fields[2]);
    } else if (n == 2 && strcmp(fields[0], "ORDER") == 0) {
      for (size_t i = 0; i < count && orders < 100; i++)
        if (strcmp(items[i].name, fields[1]) == 0) ordered[orders++] = &items[i];
    } else
      return 1;
  }
  for (size_t i = 0; i < orders; i++) ordered[i]->stock--; // BUG: use-after-free possible
}
