// A program's own `memset` may be an alias, as C libraries write it.
// CLEAN
// FLAGS: -O0 -fno-builtin
void *fill(void *to, int byte, unsigned long count) {
  char pattern[64];
  pattern[0] = byte;
  for (unsigned long index = 0; index < count; index++)
    ((char *)to)[index] = pattern[0];
  return to;
}

void *memset(void *, int, unsigned long) __attribute__((weak, alias("fill")));

int main(void) {
  char bytes[16];
  memset(bytes, 1, sizeof bytes);
  return bytes[3] - 1;
}
