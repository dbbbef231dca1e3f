// A module has no `main`. One of its functions leaves a pointer behind, and another takes it for a live one.
#include <stdlib.h>
#include <string.h>

struct message { struct message *next; char *body; };
typedef struct { struct message *head, *tail; } Queue;

int queue_push(Queue *queue, const char *body) {
  struct message *message = calloc(1, sizeof *message);
  if (!message) return -1;
  message->body = strdup(body);
  if (queue->tail) queue->tail->next = message; // BUG: use-after-free possible
  else queue->head = message;
  queue->tail = message;
  return 0;
}

char *queue_pop(Queue *queue) {
  struct message *message = queue->head;
  if (!message) return NULL;
  char *body = message->body;
  queue->head = message->next;
  free(message);
  return body;
}
