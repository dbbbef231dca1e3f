// FLAGS: -Wno-error=weavec -fno-weavec-runtime
// RUN-INPUT:
// RUN-INPUT: literal
// RUN-INPUT: the null
int main(int argc, char **argv) {
  int a[4] = {0}, four = 4, *null = 0;
  char *text = "text";
  if (argc == 1) a[four] = 1; // BUG: out-of-bounds possible // TRAP: index
  else if (argc == 2) *text = 0; // BUG: out-of-bounds possible // TRAP: violation
  else if (argc == 3) *null = 0; // BUG: null-dereference possible // TRAP: nonnull
  return a[0];
}
