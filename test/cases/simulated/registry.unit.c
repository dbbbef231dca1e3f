#include <string.h>

static struct subscription { const char *event; void (*handler)(void *); void *context; } all[8];
static int count;

void subscribe(const char *event, void (*handler)(void *), void *context) {
  if (count < 8) all[count++] = (struct subscription){event, handler, context};
}

void publish(const char *event) {
  for (int i = 0; i < count; i++)
    if (strcmp(all[i].event, event) == 0) all[i].handler(all[i].context);
}
