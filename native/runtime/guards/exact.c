// A guard's inline test is only a filter. This one looks at exactly the bytes accessed, and only it fails.
#include "access.h"
#include "frames.h"
#include "lowered.h"
#include "report/leb128.h"
#include "roots.h"
#include "shadow.h"
#include "system.h"

// How far a zero in the shadow counts. Untracked memory may run up to a gap.
#define STEP (WEAVEC_SHADOW_DEAD / WEAVEC_GRANULE * WEAVEC_GRANULE)
// From this length on, asking the allocator is quicker than reading the shadow.
#define LONG_RANGE (16 * STEP)
// A length from here on is most likely a negative number. Through untracked memory its search would not end.
#define ENDLESS (1ul << 36)
// A sweep that may fail skips what is live in steps of this many accesses.
#define SKIPPED_ACCESSES 256

struct access {
  const char *file;
  uint64_t line;
  uint64_t column;
  uint8_t flags;
  size_t offset;
  size_t size;
};

struct test {
  uint8_t flags;
  size_t span;
  uintptr_t pointer;
  // The size of the object at `pointer`, or 0 to ask the shadow.
  size_t extent;
  // With WEAVEC_COLD_ROOTED, how far the root is from the accesses' pointer.
  intptr_t root_offset;
  // That of the first access.
  const char *file;
};

struct failure {
  const struct test *test;
  const struct access *access;
  uintptr_t address;
  size_t size;
  // The access is live, but not in the object of `root`.
  bool crosses;
  uintptr_t root;
};

typedef int32_t __attribute__((aligned(1))) distance;

ARCH_NO_VECTORS static inline const char *file_of(const uint8_t *descriptor) {
  const uint8_t *gateway = arch_cold_callee(descriptor);
  return (const char *)gateway + ((const distance *)gateway)[-1];
}

// Reads what differs from the access before.
ARCH_NO_VECTORS static inline void read_access(const struct test *test, const uint8_t **cursor,
                                               struct access *access) {
  access->flags = *(*cursor)++;
  bool single = test->flags & WEAVEC_COLD_SINGLE;
  access->offset = single ? 0 : *(*cursor)++;
  access->size = single ? test->span : access->flags & WEAVEC_ACCESS_WORD ? WEAVEC_GRANULE : *(*cursor)++;
  if (access->flags & WEAVEC_ACCESS_NEW_FILE) {
    access->file = (const char *)*cursor + *(const distance *)*cursor;
    *cursor += sizeof(distance);
  }
  if (access->flags & WEAVEC_ACCESS_NEW_LINE)
    access->line += read_signed(cursor);
  if (access->flags & WEAVEC_ACCESS_NEW_COLUMN)
    access->column = read_number(cursor);
}

// How many of the `size` bytes at `address` are known to lie in its object.
ARCH_NO_VECTORS static inline size_t bytes_inside(const struct test *test, uintptr_t address, size_t size) {
  size_t left = 0;
  // A small buffer was outgrown, and the program has added the distance to its successor.
  bool moved_to_heap = test->extent && !(test->flags & WEAVEC_COLD_ONE_OBJECT) && is_heap_address(address) &&
                       !is_heap_address(test->pointer);
  if (test->extent && !moved_to_heap) {
    if (address - test->pointer < test->extent)
      left = test->extent - (address - test->pointer);
  } else if (address < WEAVEC_ADDRESS_END - PAGE && size > 0 && size < ENDLESS) {
    uintptr_t granule = address & -WEAVEC_GRANULE, end = address + size;
    if (end > WEAVEC_ADDRESS_END - PAGE)
      end = WEAVEC_ADDRESS_END - PAGE;
    uintptr_t limit = granule;
    uint8_t code;
    do {
      code = *shadow_of(limit);
      limit += code ? reach_of_code(code) : STEP;
    } while (!is_exact_code(code) && limit < end);
    left = limit > address ? limit - address : 0;
  }
  return left < size ? left : size;
}

static void report(const void *argument) {
  const struct failure *failure = argument;
  const struct test *test = failure->test;
  const struct access *access = failure->access;
  uintptr_t address = failure->address;
  uint64_t site = access->line << 32 | access->column << 16 | (access->flags & WEAVEC_ACCESS_SITE_BITS) |
                  (test->flags & WEAVEC_COLD_CONTINUE);
  if (failure->crosses)
    __weavec_bad_crossing(failure->root, address, access->file, site);
  else if (test->extent)
    __weavec_bad_offset(test->pointer, address - test->pointer, failure->size, test->extent, access->file,
                        site);
  // A pool may have moved the object's end without rewriting the shadow before it.
  else if (__weavec_bytes_left((void *)address, failure->size) < failure->size)
    __weavec_bad_access(
        (void *)address, failure->size, access->file,
        site | (__weavec_is_out_of_scope(address) ? WEAVEC_LIVE << WEAVEC_SITE_TEMPLATE_SHIFT : 0));
}

ARCH_NO_VECTORS __attribute__((noinline, cold)) static void fail(const struct test *test,
                                                                 const struct access *access,
                                                                 uintptr_t address, size_t size,
                                                                 const uintptr_t *root) {
  struct failure failure = {test, access, address, size, root != NULL, root ? *root : 0};
  arch_call_keeping_vectors(report, &failure);
}

ARCH_NO_VECTORS static inline void test_access(const struct test *test, const struct access *access,
                                               uintptr_t address, size_t size) {
  size_t inside = bytes_inside(test, address, size);
  if (likely(inside == size))
    return;
  if (access->flags & WEAVEC_SITE_TOLERATED && (address & (size - 1)) == 0)
    for (size_t skipped = 0; skipped < size; skipped += WEAVEC_GRANULE)
      if (bytes_inside(test, address + skipped, 1))
        return;
  fail(test, access, address, size, NULL);
}

// It may start in a gap or in the object before. If none of it is live, the test of its bytes says so.
ARCH_NO_VECTORS static inline bool vector_stays(uintptr_t root, uintptr_t address, size_t size) {
  bool touches_other = false;
  for (uintptr_t at = address; at - address < size; at += WEAVEC_GRANULE) {
    if (!bytes_inside(&(struct test){0}, at, 1))
      continue;
    if (__weavec_stays_in_object(root, at))
      return true;
    touches_other = true;
  }
  return !touches_other;
}

ARCH_NO_VECTORS static inline void test_root(const struct test *test, const struct access *access,
                                             uintptr_t root, uintptr_t address) {
  bool is_vector = access->flags & WEAVEC_SITE_TOLERATED && access->size > WEAVEC_GRANULE;
  if (unlikely(is_vector ? !vector_stays(root, address, access->size)
                         : !__weavec_stays_in_object(root, address)))
    fail(test, access, address, 0, &root);
}

// All lie in the object of the first, on which the guards that were dropped for lying between them count.
ARCH_NO_VECTORS static inline void test_fields(const struct test *test, const uint8_t *cursor,
                                               uintptr_t address, uintptr_t *first) {
  struct access access = {test->file};
  do {
    read_access(test, &cursor, &access);
    uintptr_t at = address + access.offset;
    test_access(test, &access, at, access.size);
    if (test->flags & WEAVEC_COLD_ROOTED)
      test_root(test, &access, address + test->root_offset, at);
    if (!*first)
      *first = at;
    else if (!test->extent && (test->flags & WEAVEC_COLD_ONE_OBJECT || is_heap_address(*first)))
      test_root(test, &access, *first, at);
  } while (!(access.flags & WEAVEC_ACCESS_LAST));
}

// Goes in the loop's order, so that the report names the access that would have gone wrong first.
ARCH_NO_VECTORS static inline void test_sweep(const struct test *test, const uint8_t *cursor,
                                              uintptr_t lowest, size_t length) {
  if (likely(bytes_inside(test, lowest, length) == length))
    return;
  intptr_t stride = read_signed(&cursor);
  size_t step = stride < 0 ? -stride : stride, distance = length - test->span;
  uintptr_t first = 0;
  for (size_t done = 0; done <= distance && done < ENDLESS;) {
    uintptr_t address = stride < 0 ? lowest + distance - done : lowest + done;
    if (!(test->flags & WEAVEC_COLD_ONE_OBJECT))
      first = 0;
    test_fields(test, cursor, address, &first);
    size_t ahead = SKIPPED_ACCESSES * step;
    uintptr_t from = stride < 0 ? address - ahead : address;
    bool skips = bytes_inside(test, from, ahead + test->span) == ahead + test->span &&
                 (test->extent || __weavec_stays_in_object(address, from));
    done += skips ? ahead : step;
  }
}

ARCH_NO_VECTORS void __weavec_test_exactly(uintptr_t pointer, size_t offset, size_t length,
                                           const uint8_t *descriptor) {
  struct test test = {descriptor[0], descriptor[1], pointer, 0, 0, file_of(descriptor)};
  enum weavec_cold_kind kind = test.flags & WEAVEC_COLD_KIND_BITS;
  const uint8_t *cursor = descriptor + 2;
  if (test.flags & WEAVEC_COLD_ROOTED)
    test.root_offset = read_signed(&cursor);
  if (test.flags & WEAVEC_COLD_BOUNDED)
    test.extent = read_number(&cursor);
  uintptr_t address = pointer + offset, first = 0;
  if (kind == WEAVEC_COLD_FIELDS)
    return test_fields(&test, cursor, address, &first);
  if (kind == WEAVEC_COLD_SWEEP)
    return test_sweep(&test, cursor, address, length);
  struct access access = {test.file};
  read_access(&test, &cursor, &access);
  if (kind == WEAVEC_COLD_ROOT)
    test_root(&test, &access, offset, pointer);
  else if (bytes_inside(&test, address, length) < length)
    fail(&test, &access, address, length, NULL);
}

static struct access access_at(const char *file, uint64_t site) {
  return (struct access){file, site >> 32, (uint16_t)(site >> 16), site & WEAVEC_ACCESS_SITE_BITS};
}

void __weavec_test_root(const void *address, size_t size, const char *file, uint64_t site, const void *root) {
  struct access access = access_at(file, site);
  access.size = size;
  if (size > 0 && address != root)
    test_root(&(struct test){site & WEAVEC_COLD_CONTINUE}, &access, (uintptr_t)root, (uintptr_t)address);
}

void __weavec_test_access(const void *pointer, size_t size, const char *file, uint64_t site,
                          const void *root) {
  uintptr_t address = (uintptr_t)pointer;
  if (unlikely(size - 1 >= STEP ||
               *shadow_of(address) + address % WEAVEC_GRANULE + size > WEAVEC_SHADOW_DEAD)) {
    struct access access = access_at(file, site);
    test_access(&(struct test){site & WEAVEC_COLD_CONTINUE}, &access, address, size);
  }
  if ((uintptr_t)pointer - (uintptr_t)root > WEAVEC_GRANULE)
    __weavec_test_root(pointer, size, file, site, root);
}

void __weavec_test_inside(const void *address, size_t size, const char *file, uint64_t site,
                          const void *start, size_t extent, int holds_root) {
  if (unlikely(size > extent || (uintptr_t)address - (uintptr_t)start > extent - size)) {
    struct access access = access_at(file, site);
    uint8_t flags = (site & WEAVEC_COLD_CONTINUE) | (holds_root ? WEAVEC_COLD_ONE_OBJECT : 0);
    test_access(&(struct test){flags, 0, (uintptr_t)start, extent}, &access, (uintptr_t)address, size);
  }
}

// Answers for a loop before it runs. It never fails, since the loop may never use the pointer.
bool __weavec_is_walk_live(uintptr_t first, intptr_t travel, size_t size, size_t steps, uintptr_t root) {
  uintptr_t lowest = travel < 0 ? first + travel : first;
  size_t length = (travel < 0 ? -travel : travel) + size;
  if (!has_shadow(lowest) || (first - root > WEAVEC_GRANULE && !__weavec_stays_in_object(root, first)) ||
      (travel < 0 && !__weavec_stays_in_object(root, lowest)))
    return false;
  if (length > LONG_RANGE && is_heap_address(lowest))
    return __weavec_bytes_left((void *)lowest, length) == length;
  // With long strides through untracked memory, reading the shadow would cost more than the loop's own
  // guards.
  return (length / STEP <= steps || *shadow_of(lowest)) &&
         bytes_inside(&(struct test){0}, lowest, length) == length;
}
