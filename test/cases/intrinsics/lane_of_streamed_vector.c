// A guard may come between a non-temporal load and the choice of its lane.
// CLEAN
typedef char lanes __attribute__((vector_size(16)));

__attribute__((noinline)) long sum(lanes *vector, char *byte, long lane) {
  lanes loaded = __builtin_nontemporal_load(vector);
  char other = *byte;
  return loaded[lane & 15] + other;
}

int main(int argc, char **argv) { return sum(&(lanes){0}, &(char){0}, argc); }
