// LLVM would merge a local with the one that it is copied into, which outlives it.
// ALLOW: lifetime-too-short
struct row {
  long cells[8];
};

__attribute__((noinline)) static void number(long *cells) {
  for (int index = 0; index < 8; index++)
    cells[index] = index;
}

__attribute__((noinline)) static long second(long *cells) { return cells[1]; } // TRAP: live

int main(int argc, char **argv) {
  struct row outer;
  long *kept[2] = {outer.cells, outer.cells};
  {
    struct row inner;
    number(inner.cells);
    if (argc)
      kept[1] = inner.cells;
    outer = inner;
  }
  return second(kept[1]) + second(outer.cells);
}
