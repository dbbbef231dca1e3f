// An array of variable length ends with its scope, also if the length turns out constant.
// FLAGS: -w
int *volatile kept;

int main(void) {
  const int length = 1;
  {
    int numbers[length];
    numbers[0] = 7;
    kept = numbers;
  }
  return kept[0]; // TRAP: live|object
}
