// Only a sequence of commands on the standard input leaves the tail of a doubly linked list dangling.
// TOOL
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct job { int id; struct job *previous, *next; };
static struct job *head, *tail;

static void append(int id) {
  struct job *job = malloc(sizeof *job);
  if (!job) return;
  *job = (struct job){id, tail, NULL};
  if (tail) tail->next = job; // BUG: use-after-free possible
  else head = job;
  tail = job;
}

static void cancel(int id) {
  for (struct job *job = head, *next; job; job = next) {
    next = job->next;
    if (job->id != id) continue;
    if (job->previous) job->previous->next = next;
    else head = next;
    if (next) next->previous = job->previous;
    free(job);
  }
}

int main(void) {
  char line[128], command[16];
  int id;
  while (fgets(line, sizeof line, stdin)) {
    if (sscanf(line, "%15s %d", command, &id) != 2) continue;
    if (strcmp(command, "add") == 0) append(id);
    else if (strcmp(command, "cancel") == 0) cancel(id);
    else if (strcmp(command, "quit") == 0) break;
  }
}
