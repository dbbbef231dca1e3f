// A pointer such as `MAP_FAILED` wraps when it is added to, so its order says nothing of the offsets.
char table[4];

__attribute__((noinline)) int item(char *mapping, unsigned index) {
  return index < 8 && mapping + index >= mapping + 4 ? table[index - 4] : 0; // TRAP: index
}

int main(int argc, char **argv) { return item((char *)-(long)argc, argc - 1); }
