// A local of a loop's body has no shadow before the loop, so nothing that asks about it moves there.
#include <stdio.h>

int choice = 1, seen[4];

__attribute__((noinline)) static int at(const int *base, int index) { return base[index]; }

__attribute__((noinline)) long stray(int chooses_one, long *apart, long jump, int rounds) {
  long sum = 0;
  for (int round = 0; round < rounds; round++) {
    // LLVM copies the start of the scopes into both arms.
    int takes = choice;
    if (takes)
      seen[0] = round;
    else
      choice = round;
    int one[16] = {0}, other[16] = {0};
    if (takes)
      seen[3] = round;
    int *chosen = chooses_one ? one : other;
    chosen[jump + round] = 7; // TRAP: object
    *apart = ((char *)other - (char *)one) / (long)sizeof(int);
    sum += at(one, 0) + at(other, 0);
    printf("%ld\n", sum);
  }
  return sum;
}

int main(int argc, char **argv) {
  long apart = 0;
  stray(argc, &apart, 0, argc);
  return stray(argc, &apart, apart, argc + 1);
}
