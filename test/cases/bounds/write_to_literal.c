// The optimiser deletes a write to a literal, so one that is not certain to run needs a trap.
// RUN-INPUT:
// RUN-INPUT: again
static void capitalise(char *word) {
  for (; *word; word++) *word &= ~32; // TRAP: violation
}

static void clear_if(char *word, int wanted) {
  if (wanted) *word = 0;
}

int main(int argc, char **argv) {
  char own[] = "own", *shared = "shared";
  clear_if(shared, 0);
  clear_if(own, 1);
  if (argc == 1) capitalise(shared);
  if (argc == 2) shared[0] = 'S'; // TRAP: violation
  return own[0];
}
