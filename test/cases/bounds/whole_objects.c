// CLEAN
// A pointer made from a member or an element may reach the whole object, and a trailing array may go on.
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct closure { int count; long values[1]; };
struct text { size_t length; char contents[1]; };
struct three { int first, second, third; };
struct header { long kind; char rest[64]; };
struct link { struct link *next; };
struct task { long id; struct link link; };
static struct { int count; int values[]; } primes = {3, {2, 3, 5}};
static int by_first(const void *a, const void *b) { return ((const struct three *)a)->first - ((const struct three *)b)->first; }
static int second_of(int *p) { return *(p + 1); }
static int sentinel(const int *p, int n) { return p[n]; }
int main(int argc, char **argv) {
  struct closure *closure = malloc(sizeof *closure + 3 * sizeof(long));
  struct text *text = malloc(offsetof(struct text, contents) + 6);
  struct header *header = malloc(offsetof(struct header, rest) + 3);
  if (!closure || !text || !header) return 1;
  for (int i = 0; i < 4; i++) closure->values[i] = i;
  memcpy((char *)&text->contents, "hello", 6);
  header->kind = 1;
  header->rest[2] = 'x';

  struct three three[2] = {{2, 0, 0}, {1, 0, 0}};
  qsort(three, 2, sizeof *three, by_first);
  memset(&three[0].first, 0, sizeof three[0]);
  int grid[3][4] = {{0}}, pair[2] = {7, 8}, *top = pair + 2, *biased = pair - 1000;
  int (*past)[4] = &grid[3], *row_end = grid[2 + argc];
  struct task task = {9, {0}}, *owner = (struct task *)((char *)&task.link - offsetof(struct task, link));
  char bytes[16] = {0};
  struct three *end = (struct three *)(bytes + sizeof bytes);
  _Alignas(8) char word[5] = "abcd";
  printf("%ld %s %d %d %d %d %d %ld %d\n", closure->values[3], text->contents, second_of(pair), sentinel(pair, 1),
         top[-1], biased[1000 + argc], primes.values[2], owner->id, (int)(((uint32_t *)word)[1] & 0xff));
  free(closure), free(text), free(header);
  return (void *)past != row_end || !end;
}
