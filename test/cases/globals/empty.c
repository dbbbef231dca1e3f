// A global of no size has no byte to access.
char empty[0];

__attribute__((noinline)) void put(char *byte) { *byte = 1; } // TRAP: object

int main(void) {
  char *volatile start = empty;
  put(start);
  return 0;
}
