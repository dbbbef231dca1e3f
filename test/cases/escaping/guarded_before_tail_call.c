// A guard from before a `musttail` call does not cover the inlined callee, by which time the local has ended.
// ALLOW: lifetime-too-short
int *volatile kept;

static int second(int *values) { return values[1]; } // TRAP: object|live

__attribute__((noinline)) int step(int *unused) {
  int values[4] = {1, 2, 3, 4};
  kept = values;
  int *start = kept;
  start[1] = 0;
  __attribute__((musttail)) return second(start);
}

int main(void) { return step(0); }
