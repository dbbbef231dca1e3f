// A function may have fewer of the processor's features than its unit, and still has its checks.
// FLAGS: -march=haswell
// RUN-INPUT:
// RUN-INPUT: baseline
int table[4];

__attribute__((target("general-regs-only"), noinline)) int in_handler(int *row, int index) {
  return row ? row[index] : table[index]; // TRAP: index
}

__attribute__((target("arch=x86-64"), flatten, noinline)) int on_baseline(int index) { return table[index]; } // TRAP: index

int main(int argc, char **argv) { return argc > 1 ? on_baseline(argc + 3) : in_handler(0, argc + 3); }
