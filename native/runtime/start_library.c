// Starts a shared library. The linker takes this file only when no executable's start defines the symbol that
// guarded objects ask for.
#include "early.h"

// Priority 0 sorts before every constructor that a program may declare.
__attribute__((section(".init_array.00000"), used)) static void (*start)(void) = ensure_shadow;
