// Marks must not outlive a mapping: a pool's, or those of frames on an abandoned coroutine stack, would stop
// whatever is mapped there next.
#include "interpose.h"
#include "process.h"
#include "shadow.h"

#include <stdarg.h>
#include <unistd.h>

// The next definitions, so that a preloaded library still sees these calls. Null in a static program.
static void *(*next_mmap)(void *, size_t, int, int, int, off_t);
static void *(*next_mremap)(void *, size_t, size_t, int, ...);
static int (*next_munmap)(void *, size_t);

void __weavec_start_mappings(void) {
  if (!is_dynamically_linked())
    return;
  next_mmap = dlsym(RTLD_NEXT, "mmap");
  next_mremap = dlsym(RTLD_NEXT, "mremap");
  next_munmap = dlsym(RTLD_NEXT, "munmap");
}

static void forget(void *mapping, size_t size) {
  uintptr_t start = (uintptr_t)mapping;
  __weavec_map_shadow();
  // The kernel refuses these.
  if (start % PAGE || start >= WEAVEC_ADDRESS_END || size > WEAVEC_ADDRESS_END - start)
    return;
  // A block of the heap stays a block when the program maps over it.
  if (start >= WEAVEC_NULL_PAGES && !is_heap_address(start))
    __weavec_shadow_forget(start, round_up(size, PAGE));
}

static void *map(void *address, size_t size, int protection, int flags, int file, off_t offset) {
  void *result = next_mmap ? next_mmap(address, size, protection, flags, file, offset)
                           : (void *)syscall(SYS_mmap, address, size, protection, flags, file, offset);
  if (flags & MAP_FIXED && result != MAP_FAILED)
    forget(result, size);
  return result;
}

INTERPOSED __typeof__(mmap) mmap __attribute__((alias("map")));
INTERPOSED __typeof__(mmap64) mmap64 __attribute__((alias("map")));

// Forgets first: once the range is unmapped, another thread may map and mark it.
INTERPOSED int munmap(void *address, size_t size) {
  forget(address, size);
  return next_munmap ? next_munmap(address, size) : syscall(SYS_munmap, address, size);
}

INTERPOSED void *mremap(void *address, size_t size, size_t new_size, int flags, ...) {
  va_list arguments;
  va_start(arguments, flags);
  void *target = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(arguments, void *) : NULL;
  va_end(arguments);
  forget(address, size);
  void *result = next_mremap ? next_mremap(address, size, new_size, flags, target)
                             : (void *)syscall(SYS_mremap, address, size, new_size, flags, target);
  if (flags & MREMAP_FIXED && result != MAP_FAILED)
    forget(result, new_size);
  return result;
}

// Locks pages as they are touched. Locking them at once would try to fill the whole shadow.
INTERPOSED int mlockall(int flags) {
  return syscall(SYS_mlockall, flags & MCL_CURRENT ? flags | MCL_ONFAULT : flags);
}
