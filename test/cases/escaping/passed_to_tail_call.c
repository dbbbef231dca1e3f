// A local has ended when the `musttail` call that it is passed to begins.
// ALLOW: lifetime-too-short
__attribute__((noinline)) static int second(int *values) { return values[1]; } // TRAP: object|live

static int pair(int *value) {
  int values[2] = {1, *value};
  int *start = values;
  __attribute__((musttail)) return second(start);
}

struct view {
  int *start;
};

__attribute__((noinline)) static int first(struct view view) { return *view.start; } // TRAP: object|live

static int viewed(struct view given) {
  int values[2] = {*given.start};
  struct view view = {values};
  __attribute__((musttail)) return first(view);
}

int main(int argc, char **argv) { return pair(&argc) + viewed((struct view){&argc}); }
