// The client gets its objects from results and out-parameters, hands parts back, and closes each object once.
#include <stdlib.h>
#include <string.h>

struct note { char *title; const char *author; };
struct note *note_new(const char *title) {
  struct note *note = calloc(1, sizeof *note);
  if (note) note->title = strdup(title);
  return note;
}
struct note *note_copy(const struct note *note) {
  struct note *copy = malloc(sizeof *copy);
  if (copy) *copy = *note;
  return copy;
}
void note_free(struct note *note) {
  free(note->title); // BUG: double-free possible
  free(note);
}

struct listener { struct listener *next; void (*notify)(int); };
struct bus { struct listener *first, *turn; };
int bus_open(struct bus **out) { return (*out = calloc(1, sizeof **out)) ? 0 : -1; }
struct listener *bus_listen(struct bus *bus, void (*notify)(int)) {
  struct listener *listener = malloc(sizeof *listener);
  if (!listener) return NULL;
  *listener = (struct listener){bus->first, notify};
  return bus->first = listener;
}
void bus_leave(struct bus *bus, struct listener *listener) {
  struct listener **link = &bus->first;
  while (*link != listener) link = &(*link)->next;
  *link = listener->next;
  free(listener);
}
void bus_send(struct bus *bus, int event) {
  bus->turn = bus->turn && bus->turn->next ? bus->turn->next : bus->first; // BUG: use-after-free possible
  if (bus->turn) bus->turn->notify(event);
}
