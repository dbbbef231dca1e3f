// A pointer that stays in a list, a bucket, a cache, a look-ahead field or a variable after its object is freed.
// TOOL
// FLAGS: -Wno-weavec-leak
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct node {
  struct node *next;
  const char *name;
  int key;
};
struct list {
  struct node *head;
};

static struct node *push(struct list *list, int key) {
  struct node *node = calloc(1, sizeof *node);
  if (!node) abort();
  node->key = key;
  node->next = list->head;
  return list->head = node;
}
static int sum(const struct list *list) {
  int total = 0;
  for (struct node *node = list->head; node; node = node->next) total += node->key;
  return total;
}
static struct node *find(struct list *list, int key) {
  for (struct node *node = list->head; node; node = node->next)
    if (node->key == key) return node;
  return NULL;
}
static void clear(struct list *list) {
  for (struct node *node = list->head, *next; node; node = next) {
    next = node->next;
    free(node);
  }
  list->head = NULL;
}
static void erase(struct list *list, int key) {
  for (struct node **link = &list->head; *link; link = &(*link)->next)
    if ((*link)->key == key) {
      struct node *found = *link;
      *link = found->next;
      free(found);
      return;
    }
}
static void free_but_keep(struct list *list, int key) { free(find(list, key)); }

int deep_in_a_list(struct list *list) {
  struct node *oldest = push(list, 1);
  push(list, 2), push(list, 3), push(list, 4), push(list, 5);
  free(oldest);
  return sum(list); // BUG: use-after-free possible
}
int unlinked_first(struct list *list) {
  struct node *oldest = push(list, 1), *second = push(list, 2);
  push(list, 3), push(list, 4);
  second->next = oldest->next;
  free(oldest);
  return sum(list);
}
int cleared_with_the_rest(struct list *list) {
  struct node *oldest = push(list, 1);
  push(list, 2), push(list, 3), push(list, 4), push(list, 5);
  clear(list);
  return oldest->key; // BUG: use-after-free possible
}
int left_in_by_a_callee(struct list *list, int key) {
  free_but_keep(list, key);
  return sum(list); // BUG: use-after-free possible
}
int erased_while_held(struct list *list, int key) {
  struct node *node = find(list, key);
  if (!node) return 0;
  erase(list, key);
  return node->key; // BUG: use-after-free possible
}
int erased(struct list *list, int key) {
  erase(list, key);
  return sum(list);
}
void previous_is_dead(struct list *list, int key) {
  struct node *previous = NULL, *next;
  for (struct node *node = list->head; node; previous = node, node = next) {
    next = node->next;
    if (node->key != key) continue;
    if (previous)
      previous->next = next; // BUG: use-after-free possible
    else
      list->head = next;
    free(node);
  }
}

struct table {
  struct node *buckets[64];
};
static unsigned hash(const char *text) {
  unsigned value = 5381;
  while (*text) value = value * 33 + *text++;
  return value % 64;
}
static struct node *get(struct table *table, const char *name) {
  for (struct node *node = table->buckets[hash(name)]; node; node = node->next)
    if (strcmp(node->name, name) == 0) return node;
  return NULL;
}
int stays_in_its_bucket(struct table *table, const char *name) {
  free(get(table, name));
  return get(table, name) != NULL; // BUG: use-after-free possible
}

static struct node *last_found;
static struct node *find_cached(struct list *list, int key) {
  if (last_found && last_found->key == key) return last_found;
  return last_found = find(list, key);
}
int stays_in_the_cache(struct list *list, int key) {
  if (!find_cached(list, key)) return 0;
  clear(list);
  return find_cached(list, key) != NULL; // BUG: use-after-free possible
}
int cache_is_reset(struct list *list, int key) {
  if (!find_cached(list, key)) return 0;
  clear(list);
  last_found = NULL;
  return find_cached(list, key) != NULL;
}

struct parser {
  FILE *input;
  int *ahead;
};
static int *peek(struct parser *parser) {
  if (parser->ahead) return parser->ahead;
  if (!(parser->ahead = malloc(sizeof(int)))) abort();
  *parser->ahead = getc(parser->input);
  return parser->ahead;
}
int stays_ahead(struct parser *parser) {
  if (*peek(parser) == ' ') free(peek(parser));
  return *peek(parser); // BUG: use-after-free possible
}

struct vector {
  int *items;
  size_t count, capacity;
};
static void append(struct vector *vector, int item) {
  if (vector->count == vector->capacity) {
    vector->capacity = 2 * vector->capacity + 1;
    if (!(vector->items = realloc(vector->items, vector->capacity * sizeof item))) abort();
  }
  vector->items[vector->count++] = item;
}
int held_while_it_grows(struct vector *vector) {
  int *first = vector->items;
  append(vector, 1);
  return *first; // BUG: use-after-free possible
}
int fetched_after_it_grew(struct vector *vector) {
  append(vector, 1);
  return vector->items[0];
}
