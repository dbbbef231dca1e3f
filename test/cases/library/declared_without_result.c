// A copy that the program declares with no result is still checked.
// FLAGS: -fno-builtin
void strcpy();

int main(int argc, char **argv) {
  char name[4];
  strcpy(name, argv[0]); // TRAP: len|object
  return name[0] == 0;
}
