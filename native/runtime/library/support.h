// What the library guards share among themselves.
#ifndef WEAVEC_LIBRARY_SUPPORT_H
#define WEAVEC_LIBRARY_SUPPORT_H

#include "library.h"
#include "process.h"
#include "shadow.h"
#include "system.h"

#include <wchar.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

// This many bytes are accessible from any address that is not near an end, unless its memory is untracked.
enum { NEAR = WEAVEC_EXACT_BYTES - WEAVEC_GRANULE };

static inline bool is_near_end(uintptr_t address) { return is_exact_code(*shadow_of(address)); }

// Memcheck would report the reads past a string's end that make a scan fast. It watches the heap itself.
ALWAYS_INLINE bool may_read_ahead(void) { return likely(!weavec_process->under_valgrind); }

struct site {
  const char *file;
  uint64_t word;
};

static inline struct site writing(struct site site) {
  return (struct site){site.file, site.word | WEAVEC_SITE_WRITE};
}

static inline void fail_check(struct site site, enum weavec_template template, uint64_t got, uint64_t limit) {
  uint64_t word = (site.word & ~(15ul << WEAVEC_SITE_TEMPLATE_SHIFT)) | template
                                                                            << WEAVEC_SITE_TEMPLATE_SHIFT;
  __weavec_report(site.file, word, got, limit);
}

// A lower bound of the bytes left at `pointer`, from one shadow byte. It may be negative.
ALWAYS_INLINE ptrdiff_t bytes_near(const void *pointer) {
  return WEAVEC_SHADOW_DEAD - *shadow_of((uintptr_t)pointer) -
         (ptrdiff_t)((uintptr_t)pointer % WEAVEC_GRANULE);
}

// How many of `size` bytes at `pointer` are accessible.
ALWAYS_INLINE size_t room_for(const void *pointer, size_t size) {
  if (likely((uintptr_t)pointer < WEAVEC_ADDRESS_END && size <= NEAR &&
             (ptrdiff_t)size <= bytes_near(pointer)))
    return size;
  return __weavec_bytes_left(pointer, size);
}

ALWAYS_INLINE bool fits(const void *pointer, size_t size) { return room_for(pointer, size) == size; }

static inline bool guard_bytes(const void *pointer, size_t size, struct site site) {
  if (likely(fits(pointer, size)))
    return true;
  __weavec_bad_access(pointer, size, site.file, site.word);
  return false;
}

static inline void guard_string(const char *string, struct site site) {
  __weavec_guard_string(string, site.file, site.word);
}

static inline void *begin_output(void *buffer, size_t capacity, bool counted, struct site site) {
  return __weavec_begin_output(buffer, capacity, WEAVEC_NO_LIMIT, counted, site.file, site.word);
}

static inline void end_output(void *buffer, void *stand_in, size_t filled, struct site site) {
  __weavec_end_output(buffer, stand_in, filled, 0, false, site.file, site.word);
}

// Memory that a signal handler may take too, or null. It goes back with `system_unmap`.
static inline void *map_scratch(size_t size) {
  long start = system_map(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE);
  return start < 0 ? NULL : (void *)start;
}

// Stores only what a call changed in a copy. The rest of the object may be constant, or may have been written
// meanwhile, through another argument or by another thread.
static inline void copy_changes(volatile char *object, const char *before, const char *after, size_t size) {
  for (size_t index = 0; index < size; index++)
    if (after[index] != before[index])
      object[index] = after[index];
}

// The characters left in a string's object if that ends before the terminator and the limit, or else
// WEAVEC_NO_LIMIT.
size_t __weavec_unterminated(const void *string, size_t limit, size_t unit);

// A conversion reads at most `limit` characters. Unless `to` is null, it ends when it has made `count` wide
// characters, or `bytes` bytes.
void __weavec_guard_multibytes(struct site site, const void *to, const char *text, size_t limit, size_t count,
                               const mbstate_t *state);
void __weavec_guard_wides(struct site site, const void *to, const wchar_t *text, size_t limit, size_t bytes,
                          const mbstate_t *state);

ALWAYS_INLINE size_t unit_of(unsigned scan) { return scan & SCAN_WIDE ? sizeof(wchar_t) : 1; }

ALWAYS_INLINE size_t bytes_of(size_t characters, size_t unit) {
  return characters > SIZE_MAX / sizeof(wchar_t) ? SIZE_MAX : characters * unit;
}

ALWAYS_INLINE uint32_t character_at(const void *string, size_t index, size_t unit) {
  typedef uint32_t __attribute__((may_alias, aligned(1))) wide_character;
  return unit == 1 ? ((const uint8_t *)string)[index] : ((const wide_character *)string)[index];
}

// The C library takes `list` to the position `end`, after which it may only be ended or started again.
void __weavec_list_consumed(va_list list, va_list end);
// It was never started, or has been consumed.
bool __weavec_list_is_invalid(va_list list);

#endif
