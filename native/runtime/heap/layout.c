#include "heap.h"
#include "reserve.h"

#define CLASS(size, shift) {UINT64_MAX / (size) + 1, size, shift}
#define EIGHT(base, step, shift)                                                                             \
  CLASS(base + 1 * step, shift), CLASS(base + 2 * step, shift), CLASS(base + 3 * step, shift),               \
      CLASS(base + 4 * step, shift), CLASS(base + 5 * step, shift), CLASS(base + 6 * step, shift),           \
      CLASS(base + 7 * step, shift), CLASS(base + 8 * step, shift)

const struct size_class __weavec_size_classes[SMALL_CLASSES] = {
    EIGHT(0, 16, 9),     EIGHT(128, 16, 9),    EIGHT(256, 32, 8),
    EIGHT(512, 64, 7),   EIGHT(1024, 128, 6),  EIGHT(2048, 256, 5),
    EIGHT(4096, 512, 4), EIGHT(8192, 1024, 3), EIGHT(16384, 2048, 2),
};

static uint16_t random_fraction;

size_t __weavec_random_start(size_t size) { return (size / 8 >> 16) * random_fraction; }

static void reserve(uintptr_t start, size_t size, int protection) {
  long error = system_reserve(start, size, protection);
  if (error)
    __weavec_cannot_reserve("heap", start, size, error);
}

void __weavec_reserve_heap(void) {
  static bool reserved;
  if (likely(reserved))
    return;
  reserved = true;
  __weavec_map_shadow();
  // The kernel has placed libc's heap at random, unless a debugger asked it not to.
  random_fraction = system_call(SYS_brk, 0, 0, 0, 0, 0, 0) / PAGE * GOLDEN_RATIO >> 48;
  reserve(LARGE_BASE, HEAP_END - LARGE_BASE, PROT_NONE);
  reserve(METADATA_BASE, METADATA_SIZE, READ_WRITE);
  system_mark_sparse(METADATA_BASE, METADATA_SIZE);

  weavec_process->find_block = __weavec_find_block;
  weavec_process->note_pool = __weavec_note_pool;
  for (uintptr_t region = LARGE_BASE; region < HEAP_END; region += REGION_SIZE) {
    size_t slot_size = is_small_address(region)
                           ? slot_size_of(small_class_at(region))
                           : 1ul << (LARGE_FIRST_SHIFT + ((region - LARGE_BASE) >> LARGE_AREA_SHIFT));
    weavec_regions[region >> WEAVEC_REGION_SHIFT] = ~slot_size;
  }
}
