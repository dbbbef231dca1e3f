#ifndef WEAVEC_ACCESS_H
#define WEAVEC_ACCESS_H

#include <stdint.h>

// Reports the release of something that is not a live block. It returns only under WEAVEC_SITE_CONTINUE.
void __weavec_bad_release(uintptr_t address, const char *file, uint64_t site);

#endif
