// A branch that only the unit's own values could lead to may never run, so what is wrong there is a warning.
// RUN-INPUT:
// RUN-INPUT: fail
static int cell, table[4];
static int *current;
static int position;

static int *find(int key) { return key > 1 ? 0 : &cell; }
static void step(void) { position++; }

static int after_lookup(int key) {
  int *p = find(key);
  if (!p)
    return *p; // BUG: null-dereference possible // TRAP: nonnull|object
  return 0;
}

static int of_parameter(int *p) {
  if (p == 0)
    return *p; // BUG: null-dereference possible
  return 0;
}

static int never_called(int *p) {
  return p ? 0 : *p; // BUG: null-dereference possible
}

static int of_globals(void) {
  if (!current)
    return *current; // BUG: null-dereference possible
  step();
  if (position > 100)
    return table[position]; // BUG: out-of-bounds possible
  if (position == 0)
    return cell / position; // BUG: invalid-integer-operation possible
  return 0;
}

int main(int argc, char **argv) {
  current = &cell;
  return of_parameter(find(1)) + of_globals() + after_lookup(argc);
}
