// LLVM may rely on a callee's check, so it must not also delete the call.
// RUN-INPUT:
// RUN-INPUT: const
int weights[16], counts[16], other[64];
static const int costs[16] = {1, -1};

__attribute__((pure, noinline)) static long by_weight(long index) {
  if (weights[index] < 0) // TRAP: index
    return index;
  return index;
}

__attribute__((const, noinline)) long by_cost(long index) {
  if (costs[index] < 0) // TRAP: index
    return index;
  return index;
}

int main(int argc, char **argv) {
  volatile long far = 50;
  if (argc > 1)
    counts[by_cost(far)] = 1; // TRAP: index
  else
    counts[by_weight(far)] = 1; // TRAP: index
}
