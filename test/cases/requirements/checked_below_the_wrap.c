// Arithmetic that could wrap, and a walk over structs, are still checked at the call.
// FLAGS: -fno-weavec-runtime
// RUN-INPUT:
// RUN-INPUT: walk
struct record {
  int key;
  char text[28];
};
static int doubled(const int *p, unsigned n) { return p[n * 2]; } // TRAP: index
static int keys(const struct record *p, const struct record *end) {
  int sum = 0;
  for (; p < end; p++)
    sum += p->key; // TRAP: span
  return sum;
}
volatile int one = 1;
int main(int argc, char **argv) {
  int pair[2] = {0};
  struct record records[2] = {0};
  if (argc > 1)
    return keys(records, records + 2 + one); // TRAP: len
  return doubled(pair, one);                 // TRAP: len
}
