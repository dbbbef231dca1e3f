// Without optimisation, a pointer has its latest value after a jump, and so has its root.
// CLEAN
// FLAGS: -O0
static void *landing[5];
static char first[16], second[16];

__attribute__((noinline)) static void jump(void) { __builtin_longjmp(landing, 1); }

int main(int argc, char **argv) {
  char *cursor = first;
  if (__builtin_setjmp(landing))
    return cursor[argc];
  cursor = second;
  jump();
}
