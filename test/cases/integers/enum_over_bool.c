// Clang converts 2 to such an enumeration as 0, and to `bool` as 1.
// RUN-INPUT:
// RUN-INPUT: step
enum flag : _Bool { OFF, ON };
static int converted(int k) {
  int table[4] = {0};
  table[4 - 4 * (k == 2 && (enum flag)k)] = 1; // TRAP: index
  return table[0];
}
int stepped(int k) {
  int table[4] = {0};
  enum flag flag = ON;
  if (k) flag++;
  return table[4 - 4 * flag]; // TRAP: index
}
int main(int argc, char **argv) { return argc > 1 ? stepped(1) : converted(2); }
