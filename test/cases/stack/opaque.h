// Helpers that the optimiser and the prover cannot see through.
#include <stddef.h>

static inline void *launder(const void *pointer) {
  __asm__ volatile("" : "+r"(pointer)::"memory");
  return (void *)pointer;
}

static inline size_t opaque(size_t value) {
  __asm__ volatile("" : "+r"(value));
  return value;
}

// Reads a wide stretch of stack that has no frame of its own, where marks left behind would stop it.
__attribute__((noinline)) static void read_bytes(const volatile char *bytes, size_t count) {
  for (size_t index = 0; index < count; index++)
    (void)bytes[index];
}

__attribute__((noinline, disable_sanitizer_instrumentation)) static void probe_stack(void) {
  char stretch[8192];
  read_bytes(launder(stretch), sizeof stretch);
}

// Calls `bottom` under a few tracked frames.
__attribute__((noinline)) static void descend(size_t depth, void (*bottom)(void)) {
  char fixed[40], variable[depth + 3];
  launder(fixed);
  launder(variable);
  if (depth)
    descend(depth - 1, bottom);
  else
    bottom();
  launder(fixed);
}
