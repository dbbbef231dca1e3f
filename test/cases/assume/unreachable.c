static int table[4];
int main(int argc, char **argv) {
  unsigned i = argc + 3;
  if (i > 3) __builtin_unreachable(); // TRAP: assert
  return table[i]; // PROVEN: spatial
}
