// Null plus an offset passes the program's own test.
// RUN-INPUT:
// RUN-INPUT: member
struct pair { long first; int second; };
char other[8];

__attribute__((noinline)) void put(char *bytes, long index) {
  char *place = bytes + index;
  if (place)
    *place = 1; // TRAP: nonnull
}

__attribute__((noinline)) int second_of(struct pair *pair) {
  int *place = &pair->second;
  return place ? *place : 0; // TRAP: nonnull|object
}

int main(int argc, char **argv) {
  void *none = argc > 5 ? argv : 0;
  if (argc > 1)
    return second_of(none);
  put(none, (long)other);
}
