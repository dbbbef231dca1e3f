// A local ends at a `musttail` call, whether or not its scope has ended before.
// ALLOW: lifetime-too-short
static char *volatile kept;
static void remember(char *bytes) { kept = bytes; }
static void (*volatile keep)(char *) = remember;

__attribute__((noinline)) static int next(int leaves) { return leaves; }

__attribute__((noinline)) static int step(int leaves) {
  {
    char bytes[8] = {1};
    keep(bytes);
    if (leaves)
      __attribute__((musttail)) return next(leaves);
  }
  __attribute__((musttail)) return next(leaves);
}

int main(void) {
  step(0);
  step(1);
  return kept[0]; // TRAP: object|live
}
