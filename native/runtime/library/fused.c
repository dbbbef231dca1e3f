// A guard and its call in one. A short string is read once, and what was read is then compared with the
// shadow. Anything else goes through the ordinary guard to the C library.
#include "support.h"

#include <string.h>

enum { BLOCK = 16 };

// A live byte is mapped, and so is the rest of its page.
ALWAYS_INLINE bool can_read_ahead(const char *string, ptrdiff_t left, size_t size) {
  return left > 0 && (uintptr_t)string % PAGE <= PAGE - size && may_read_ahead();
}

__attribute__((noinline)) static size_t guarded_strlen(const char *string, struct site site) {
  guard_string(string, site);
  return strlen(string);
}

size_t __weavec_strlen(const char *string, const char *file, uint64_t site) {
  ptrdiff_t left = bytes_near(string);
  if (likely(can_read_ahead(string, left, 2 * BLOCK))) {
    unsigned zeros = arch_match_block(string, 0) | arch_match_block(string + BLOCK, 0) << BLOCK;
    if (likely(zeros && __builtin_ctz(zeros) < left))
      return __builtin_ctz(zeros);
  }
  return guarded_strlen(string, (struct site){file, site});
}

// Whether the comparison ends within a block, at a character that is live in both strings. `limit` is not 0.
ALWAYS_INLINE bool compare_briefly(const char *first, const char *second, size_t limit, int *order) {
  ptrdiff_t first_left = bytes_near(first), second_left = bytes_near(second);
  if (unlikely(!can_read_ahead(first, first_left, BLOCK) || !can_read_ahead(second, second_left, BLOCK)))
    return false;
  size_t index = smaller(__builtin_ctz(arch_match_comparison_ends(first, second) | 1 << BLOCK), limit - 1);
  if (unlikely(index >= BLOCK || index >= (size_t)first_left || index >= (size_t)second_left))
    return false;
  *order = (uint8_t)first[index] - (uint8_t)second[index];
  return true;
}

__attribute__((noinline)) static int guarded_strcmp(const char *first, const char *second, struct site site) {
  __weavec_guard_compare(first, second, WEAVEC_NO_LIMIT, SCAN_DIFFERENCE, site.file, site.word);
  return strcmp(first, second);
}

int __weavec_strcmp(const char *first, const char *second, const char *file, uint64_t site) {
  int order;
  return likely(compare_briefly(first, second, WEAVEC_NO_LIMIT, &order))
             ? order
             : guarded_strcmp(first, second, (struct site){file, site});
}

__attribute__((noinline)) static int guarded_strncmp(const char *first, const char *second, size_t limit,
                                                     struct site site) {
  __weavec_guard_compare(first, second, limit, SCAN_DIFFERENCE, site.file, site.word);
  return strncmp(first, second, limit);
}

int __weavec_strncmp(const char *first, const char *second, size_t limit, const char *file, uint64_t site) {
  int order;
  return likely(limit > 0 && compare_briefly(first, second, limit, &order))
             ? order
             : guarded_strncmp(first, second, limit, (struct site){file, site});
}
