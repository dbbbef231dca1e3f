// Pointers that stay in buckets, in a cache of the last hit, and in keys that the table only borrowed.
// TOOL
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct entry { char *key; int value; struct entry *next; };
struct table { struct entry **buckets, *last_hit; size_t size, count; };

static uint64_t hash(const char *text) {
  uint64_t state = 14695981039346656037ull;
  while (*text) state = (state ^ (unsigned char)*text++) * 1099511628211ull;
  return state;
}

static struct entry **slot_of(struct table *table, const char *key) {
  struct entry **slot = &table->buckets[hash(key) % table->size];
  while (*slot && strcmp((*slot)->key, key) != 0) // BUG: use-after-free possible
    slot = &(*slot)->next;
  return slot;
}

static void grow(struct table *table) {
  struct table old = *table;
  table->size = old.size ? 2 * old.size : 2;
  table->buckets = calloc(table->size, sizeof *table->buckets);
  if (!table->buckets) exit(1);
  for (size_t i = 0; i < old.size; i++)
    for (struct entry *entry = old.buckets[i], *next; entry; entry = next) {
      next = entry->next;
      entry->next = NULL;
      *slot_of(table, entry->key) = entry;
    }
  free(old.buckets);
}

static void put(struct table *table, const char *key, int value) {
  if (table->count++ >= table->size) grow(table);
  struct entry *entry = calloc(1, sizeof *entry);
  if (!entry || !(entry->key = strdup(key))) exit(1);
  entry->value = value;
  *slot_of(table, key) = entry;
}

static struct entry *get(struct table *table, const char *key) {
  if (table->last_hit && table->last_hit->value >= 0 && // BUG: use-after-free possible
      strcmp(table->last_hit->key, key) == 0)
    return table->last_hit;
  return table->last_hit = *slot_of(table, key);
}

static void drop(struct table *table, const char *key) {
  struct entry **slot = slot_of(table, key), *entry = *slot;
  *slot = entry->next;
  free(entry->key);
  free(entry);
}

static void expire(struct table *table, int below) {
  for (size_t i = 0; i < table->size; i++)
    if (table->buckets[i] && table->buckets[i]->value < below) free(table->buckets[i]);
}

int main(int argc, char **argv) {
  static const int ages[] = {31, 7, 52, 18, 44, 29};
  struct table table = {0};
  char key[16];
  for (int i = 0; i < 6; i++) {
    snprintf(key, sizeof key, "user-%02d", i);
    put(&table, key, ages[i]);
  }
  if (argc < 2) return 0;
  if (strcmp(argv[1], "expire") == 0) expire(&table, 40);
  else if (strcmp(argv[1], "cached") == 0 && get(&table, "user-03")) drop(&table, "user-03");
  for (int i = 0; i < 6; i++) {
    snprintf(key, sizeof key, "user-%02d", i);
    puts(get(&table, key) ? "present" : "absent");
  }
}
