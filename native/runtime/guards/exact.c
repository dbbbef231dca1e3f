// A guard's inline test is only a filter. This one looks at exactly the bytes accessed, and only it fails.
#include "access.h"
#include "frames.h"
#include "lowered.h"
#include "shadow.h"
#include "system.h"
#include "vector_state.h"

// A granule with a zero shadow has more than this left in its object, or is untracked.
#define STEP (WEAVEC_SHADOW_DEAD / WEAVEC_GRANULE * WEAVEC_GRANULE)
// No mapping is this long.
#define ENDLESS (1ul << 40)

struct access {
  const char *file;
  uint64_t site;
  size_t offset;
  size_t size;
  bool last;
};

struct test {
  enum weavec_cold_kind kind;
  uintptr_t pointer;
  // The size of the object at `pointer`, or 0 to ask the shadow.
  size_t extent;
};

NO_VECTORS static inline uint64_t read_number(const uint8_t **cursor) {
  uint64_t number = 0;
  for (unsigned shift = 0;; shift += 7) {
    uint8_t byte = *(*cursor)++;
    number |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80)
      return number;
  }
}

NO_VECTORS static inline void read_access(const uint8_t **cursor, struct access *access) {
  typedef int32_t __attribute__((aligned(1))) distance;
  uint8_t flags = *(*cursor)++;
  if (flags & WEAVEC_ACCESS_NEW_FILE) {
    access->file = (const char *)*cursor + *(const distance *)*cursor;
    *cursor += sizeof(distance);
  }
  access->last = flags & WEAVEC_ACCESS_LAST;
  access->offset = read_number(cursor);
  access->size = read_number(cursor);
  uint64_t line = read_number(cursor);
  access->site = line << 32 | read_number(cursor) << 16 | (flags & WEAVEC_ACCESS_SITE_BITS);
}

// How many of the `size` bytes at `address` lie in its object.
NO_VECTORS static inline size_t bytes_inside(const struct test *test, uintptr_t address, size_t size) {
  size_t left = 0;
  if (test->extent) {
    if (address - test->pointer < test->extent)
      left = test->extent - (address - test->pointer);
  } else if (address < WEAVEC_ADDRESS_END - PAGE && size > 0) {
    size_t sought = size < ENDLESS ? size : ENDLESS;
    uintptr_t granule = address & -WEAVEC_GRANULE, end = address + sought;
    if (end > WEAVEC_ADDRESS_END - PAGE)
      end = WEAVEC_ADDRESS_END - PAGE;
    const uint8_t *shadow = (const uint8_t *)(granule / WEAVEC_GRANULE + WEAVEC_SHADOW_OFFSET);
    for (; *shadow == 0 && granule + STEP < end; shadow += STEP / WEAVEC_GRANULE)
      granule += STEP;
    uintptr_t limit = granule + WEAVEC_SHADOW_DEAD - *shadow;
    left = limit > address ? limit - address : 0;
  }
  return left < size ? left : size;
}

__attribute__((noinline)) static void report(const struct test *test, const struct access *access, uintptr_t address,
                                             size_t size) {
  uint64_t site = access->site;
  if (test->kind == WEAVEC_COLD_FAR)
    __weavec_check_far((void *)test->pointer, (void *)address, access->file, site);
  else if (test->extent)
    __weavec_bad_offset(address - test->pointer, size, test->extent, access->file, site);
  // A pool may have moved the object's end without rewriting the shadow before it.
  else if (__weavec_bytes_left((void *)address, size) < size)
    __weavec_bad_access((void *)address, size, access->file,
                        site | (__weavec_is_out_of_scope(address) ? WEAVEC_LIVE << WEAVEC_SITE_TEMPLATE_SHIFT : 0));
}

NO_VECTORS __attribute__((noinline, cold)) static void fail(const struct test *test, const struct access *access,
                                                            uintptr_t address, size_t size) {
  struct vector_state state;
  save_vectors(&state);
  report(test, access, address, size);
  restore_vectors(&state);
}

NO_VECTORS static inline void test_access(const struct test *test, const struct access *access, uintptr_t address,
                                          size_t size) {
  size_t inside = bytes_inside(test, address, size);
  bool tolerated = access->site & WEAVEC_SITE_TOLERATED && inside > 0 && (address & (size - 1)) == 0;
  if (unlikely(inside < size && !tolerated))
    fail(test, access, address, size);
}

// Goes in the loop's order, so that the report names the access that would have gone wrong first.
NO_VECTORS static inline void test_sweep(const struct test *test, const struct access *access, uintptr_t lowest,
                                         size_t length, intptr_t stride) {
  if (likely(bytes_inside(test, lowest, length) == length))
    return;
  size_t step = stride < 0 ? -stride : stride;
  uintptr_t address = stride < 0 ? lowest + length - access->size : lowest;
  for (size_t done = 0; done < length && length - done >= access->size; done += step, address += stride)
    test_access(test, access, address, access->size);
}

// Whether the pointer starts a heap block. The far test passes everything else, often.
NO_VECTORS static inline bool may_start_block(uintptr_t pointer) {
  const uint8_t *shadow = (const uint8_t *)(pointer / WEAVEC_GRANULE + WEAVEC_SHADOW_OFFSET);
  return ((const uint64_t *)WEAVEC_REGION_TABLE)[pointer >> WEAVEC_REGION_SHIFT] && shadow[-1] == WEAVEC_SHADOW_DEAD;
}

NO_VECTORS void __weavec_test_exactly(uintptr_t pointer, size_t offset, size_t length, const uint8_t *descriptor) {
  struct test test = {descriptor[0] & ~WEAVEC_COLD_BOUNDED, pointer, 0};
  const uint8_t *cursor = descriptor + 2;
  if (descriptor[0] & WEAVEC_COLD_BOUNDED)
    test.extent = read_number(&cursor);
  intptr_t stride = test.kind == WEAVEC_COLD_SWEEP ? read_number(&cursor) : 0;
  uintptr_t address = pointer + offset;
  struct access access;
  do {
    read_access(&cursor, &access);
    if (test.kind == WEAVEC_COLD_FIELDS)
      test_access(&test, &access, address + access.offset, access.size);
    else if (test.kind == WEAVEC_COLD_RANGE)
      test_access(&test, &access, address, length);
    else if (test.kind == WEAVEC_COLD_SWEEP)
      test_sweep(&test, &access, address, length, stride);
    else if (may_start_block(pointer))
      fail(&test, &access, address, 0);
  } while (!access.last);
}
