// CLEAN
// Checks must leave every value, every side effect and their order as Clang has them.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct point { int x, y; unsigned flag : 3; signed bits : 5; int row[3]; };
static int calls;
static int note(int n) { printf("%d ", n); calls++; return n; }
static struct point *same(struct point *p, int n) { note(n); return p; }
static struct point make(int n) { return (struct point){note(n), n, 1, -2, {n, n + 1, n + 2}}; }
int main(int argc, char **argv) {
  struct point *points = calloc(4, sizeof *points), *p = points;
  int a[8] = {0}, i = 0;
  char *text = malloc(8);
  if (!points || !text) return 1;
  a[i++] = note(1);
  a[note(2)] += note(3);
  note(4)[a]++;
  same(p, 5)->row[note(1)] = note(6);
  (p++)->flag = 15;
  same(p, 7)->bits -= note(3);
  *same(p++, 8) = make(9);
  *p = points[note(1)];
  points[3] = argc ? *same(p, 10) : make(11);
  memcpy(text + note(0), "abcdefg" + note(1), note(7));
  int chained = p->x = points[i].y = make(12).row[note(2)];
  int kept = (same(p, 13) ?: points)->x + (p->flag ?: note(14));
  int sized = sizeof(a[note(15)]) + _Generic(a[note(16)], int: a[i], default: note(17));
  printf("| %d %d %d %d %u %d %s %d %d %d %d\n", a[0], a[2], a[4], points->row[1], points->flag, points[3].bits, text, chained, kept, sized, calls);
  free(points), free(text);
}
