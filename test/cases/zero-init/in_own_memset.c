// The zeroing of a local in the program's own `memset` does not call it.
// CLEAN
void *memset(void *to, int byte, unsigned long count) {
  volatile char *bytes = to;
  union {
    unsigned long word;
    char bytes[8];
  } pattern;
  for (int index = 0; index < 8; index++)
    pattern.bytes[index] = byte;
  for (unsigned long index = 0; index < count; index++)
    bytes[index] = pattern.bytes[index % 8];
  return to;
}

__attribute__((noinline)) static int first(volatile char *bytes) { return bytes[0]; }

__attribute__((noinline)) static int large_frame(void) {
  int sum = 0;
  {
    char bytes[12000];
    memset(bytes, 0, sizeof bytes);
    sum += first(bytes);
  }
  char few[400];
  memset(few, 0, sizeof few);
  return sum + first(few);
}

int main(void) { return large_frame(); }
