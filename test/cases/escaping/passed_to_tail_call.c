// A local has ended when the `musttail` call that it is passed to begins.
// ALLOW: lifetime-too-short
__attribute__((noinline)) static int second(int *values) { return values[1]; } // TRAP: object|live

static int pair(int *value) {
  int values[2] = {1, *value};
  int *start = values;
  __attribute__((musttail)) return second(start);
}

int main(int argc, char **argv) { return pair(&argc); }
