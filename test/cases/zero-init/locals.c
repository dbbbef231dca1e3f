static void dirty(void) { volatile long junk[32]; for (int i = 0; i < 32; i++) junk[i] = -1; }
__attribute__((noinline)) static int unset(int n) {
  int counts[4], variable[n], *p;
  if (n > 1) p = counts;
  counts[0] = variable[n - 1]; // NEUTRALISED: zero-init
  return counts[0] || counts[n] ? 0 : *p; // TRAP: nonnull
}
int main(int argc, char **argv) { dirty(); return unset(argc); }
