// The kinds of local that stay in their frame by default, and so can be reached under a newer one.
// UNITS: known_misses.unit.c
// FLAGS: -fno-weavec-link
#include <alloca.h>
#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>

extern const void *kept;
void keep(const void *object);

__attribute__((noinline, disable_sanitizer_instrumentation)) static void use(void (*read)(void)) {
  char page[1 << 16];
  __asm__ volatile("" : : "r"(page) : "memory");
  read();
  __asm__ volatile("");
}

static void read_kept(void) {
  (void)*(const volatile char *)kept; // MISS: the local was never moved
}

__attribute__((noinline)) static int untyped_scalar(size_t size) {
  int count = 0;
  keep(&count);
  return count;
}

__attribute__((noinline)) static int variable_length(size_t size) {
  long cells[size];
  keep(cells);
  keep(alloca(size));
  return 0;
}

__attribute__((noinline)) static int large_and_only_passed(size_t size) {
  long cells[33] = {1};
  keep(cells);
  return 0;
}

__attribute__((noinline)) static int beside_setjmp(size_t size) {
  jmp_buf landing;
  long cells[2] = {1};
  if (!setjmp(landing))
    keep(cells);
  return 0;
}

// Such a difference is taken for a depth of the stack.
__attribute__((noinline)) static int only_as_difference(size_t size) {
  long cells[2] = {1};
  kept = (const void *)((uintptr_t)cells - (size - 1));
  return 0;
}

int main(int argc, char **argv) {
  int (*lenders[])(size_t) = {untyped_scalar, variable_length, large_and_only_passed, beside_setjmp,
                              only_as_difference};
  for (size_t index = 0; index < sizeof lenders / sizeof *lenders; index++) {
    lenders[index](argc);
    use(read_kept);
  }
}
