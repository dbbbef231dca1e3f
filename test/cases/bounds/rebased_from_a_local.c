// A store that starts from a callee's own local may still land in its caller's memory.
// FLAGS: -O0
static long chosen;
int table[4];
static void set(long *p) {
  long own;
  *(&own + (p - &own)) = 9;
}
int main(void) {
  chosen = 0;
  set(&chosen);
  return table[chosen]; // TRAP: index
}
