#ifndef WEAVEC_RESERVE_H
#define WEAVEC_RESERVE_H

#include <stddef.h>
#include <stdint.h>

// Ends the process with a message that names why `system_reserve` gave `error` for this range.
_Noreturn void __weavec_cannot_reserve(const char *what, uintptr_t start, size_t size, long error);

#endif
