// Each index is 9, by a way that its function does not show.
// FLAGS: -O0
// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
int table[4];
struct result {
  long index, values[8];
};

// The local is built in the caller's variable.
static struct result in_place(struct result *caller) {
  struct result own;
  own.index = 0;
  caller->index = 9;
  own.values[0] = table[own.index]; // TRAP: index
  return own;
}

static int zeroed_afterwards(void) {
  int pair[2] = {pair[1] = 9};
  return table[9 - pair[1]]; // TRAP: index
}

static int lookup(int index) { return table[index]; } // TRAP: index
#pragma weak public_lookup = lookup
int public_lookup(int index);

int main(int argc, char **argv) {
  if (argv[1][0] == '0') {
    struct result built = in_place(&built);
    return built.values[0];
  }
  return argv[1][0] == '1' ? zeroed_afterwards() : lookup(0) + public_lookup(9);
}
