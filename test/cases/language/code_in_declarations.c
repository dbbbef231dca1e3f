// FLAGS: -fblocks -fopenmp
// Blocks in static initialisers and the steps of a reduction are code too.
static int table[4];
int (^lookup)(int) = ^(int i) { return table[i]; }; // CHECKED: spatial
struct sum { int at, parts[4], last; };
#pragma omp declare reduction(pick : struct sum : omp_out.at = omp_in.parts[omp_in.at]) // CHECKED: spatial
int local(int k) {
  static int (^inner)(int) = ^(int i) { return table[i]; }; // CHECKED: spatial
  return inner(k);
}
