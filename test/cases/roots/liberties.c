// Pointers that lie outside their objects on purpose, each in a live neighbour.
// CLEAN
// UNITS: liberties.unit.c
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

long distance(const void *from, const void *to);
int sum(const char *base, long first, long end);
int sum_with_own_locals(const char *base, long first);
int sum_backwards(const char *end, const char *start, long stride);
int count_until(const char *text, const char *end);

char before[400], table[400] = {1, 2, 3, 4}, after[400];
const char *from_1000 = table - 1000, *from_500 = table - 500;

struct link {
  struct link *next;
};
struct item {
  char payload[64];
  struct link link;
};

__attribute__((noinline)) struct item *item_of(struct link *link) {
  return (struct item *)((char *)link - offsetof(struct item, link));
}

char *slid;
volatile uintptr_t stored;
__attribute__((noinline)) void slide(void) { slid -= 4; }
__attribute__((noinline)) char *from_first(char *bytes, long first) { return &bytes[-first]; }

static char *block(void) { return memset(malloc(48), 1, 48); }

int main(void) {
  char *other = block(), *subtracted = block(), *added = block(), *computed = block();
  long first = distance(other, subtracted);
  printf("%d\n", sum(subtracted - first, first, first + 48));
  long negative = distance(added, other);
  printf("%d\n", sum(added + negative, -negative, 48 - negative));
  first = distance(other, computed);
  printf("%d\n", sum((char *)((uintptr_t)computed - first), first, first + 48));

  char *mapped = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  first = distance(other, mapped);
  printf("%d\n", sum(mapped - first, first, first + 48));
  printf("%d %d\n", sum(from_1000, 1000, 1004), sum(from_500, 500, 504));

  char local[8] = {1, 2, 3, 4};
  for (long back = 16; back < 2000; back += 100) printf("%d ", sum_with_own_locals(local - back, back));

  // Small steps add up, and a column's end lies past its matrix.
  for (slid = block(), first = 4; first < 300; first += 4) slide(), printf("%d", sum(slid, first, first + 1));
  for (int column = 0; column < 16; column++) {
    char *matrix = block();
    printf("%d", sum_backwards(matrix + column + 3 * atoi("16"), matrix + column, 16));
  }
  for (first = 1; first < 200; first++) {
    stored = (uintptr_t)block() - first;
    printf("%d%d", ((char *)stored)[first], from_first(block(), first)[first]);
  }
  // A biased pointer is rebased with its block.
  for (first = 16; first < 200; first += 8) {
    char *grown = block();
    slid = grown - first;
    char *moved = realloc(grown, 56);
    slid += moved - grown;
    printf("%d", sum(slid, first, first + 4));
  }

  char *volatile old = block(), *volatile fresh = block();
  __int128 wide = fresh - old;
  old[wide] = 7;
  printf("%d", *fresh);

  struct link *heads[64];
  for (int i = 0; i < 64; i++) (heads[i] = malloc(sizeof *heads[i]))->next = NULL;
  for (int i = 0; i < 64; i++) printf("%d", item_of(heads[i])->link.next == NULL);

  char *text = strcpy(block(), "text");
  printf("\n%d\n", count_until(text, text + labs(distance(text, other))));
}
