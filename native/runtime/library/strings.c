// Guards of calls that read until they find something. Most are settled without a scan, because the object's
// last character is a zero. A scan never leaves the object, and costs no more than the call's own does, give
// or take a constant factor, however long the rest of the string is.
// Nothing here calls the C library, whose string functions a program may define for itself.
#include "support.h"

#include <strings.h>

// Characters that are known to be accessible, if their memory is tracked.
struct reach {
  size_t count;
  // The object ends after them.
  bool final;
};

// Looks at least `wanted` characters ahead, unless the object ends first. The shadow of an object's last NEAR
// bytes is exact, so one look in every NEAR bytes finds its end.
static struct reach reach_of(const char *string, size_t wanted, size_t unit) {
  uintptr_t start = (uintptr_t)string;
  if (is_heap_address(start))
    return (struct reach){__weavec_bytes_left(string, WEAVEC_NO_LIMIT) / unit, true};
  size_t offset = 0;
  for (; !is_near_end(start + offset); offset += NEAR) {
    if (offset + NEAR >= wanted * unit)
      return (struct reach){(offset + NEAR) / unit, false};
  }
  offset -= smaller(offset, NEAR);
  size_t ahead = larger(wanted * unit - offset, 4 * NEAR);
  size_t left = __weavec_bytes_left(string + offset, ahead);
  return (struct reach){(offset + left) / unit, left < ahead};
}

static bool ends_in_zero(const char *string, struct reach reach, size_t unit) {
  // Untracked memory can run up to a gap too, and may not be mapped there.
  return reach.final && reach.count > 0 && *shadow_of((uintptr_t)string + reach.count * unit - 1) != 0 &&
         character_at(string, reach.count - 1, unit) == 0;
}

// How far the quick test looks for the end of a large object.
enum { FAR = 48 * NEAR };

// Whether a narrow string in a large object, or in untracked memory, certainly ends or reaches `limit` inside
// it. Without `terminated`, only `limit` ends it.
ALWAYS_INLINE bool is_safe_further_on(const char *string, size_t limit, bool terminated) {
  if (is_near_end((uintptr_t)string))
    return false;
  // A roomy buffer is mostly zeros, and the page's last byte can be read even if the memory is untracked.
  size_t in_page = PAGE - (uintptr_t)string % PAGE;
  if (terminated && string[in_page - 1] == 0)
    limit = smaller(limit, in_page);
  const uint8_t *shadow = shadow_of((uintptr_t)string);
  size_t hop = NEAR / WEAVEC_GRANULE, hops = (smaller(limit, FAR) - 1) / NEAR;
  for (size_t index = 1; index <= hops; index++) {
    if (is_exact_code(shadow[index * hop])) {
      size_t offset = index * NEAR;
      ptrdiff_t left = bytes_near(string + offset);
      return left > 0 && (limit <= offset + left || (terminated && string[offset + left - 1] == 0));
    }
  }
  return limit <= FAR;
}

// The same from the first shadow byte alone. It calls nothing, so a guard that it settles needs no frame.
ALWAYS_INLINE bool is_plainly_safe(const char *string, size_t limit, bool terminated) {
  ptrdiff_t left = bytes_near(string);
  if (unlikely(left <= 0))
    return false;
  if (limit <= (size_t)left)
    return true;
  if (is_near_end((uintptr_t)string))
    return terminated && string[left - 1] == 0;
  if (!may_read_ahead())
    return true;
  // The object is large or untracked. A read that stays in the page cannot fault.
  return terminated && likely((uintptr_t)string % PAGE <= PAGE - 32) && arch_blocks_hold(string, 2, 0);
}

// Reads whole aligned blocks, which lie in the pages that the bytes up to the match do.
ALWAYS_INLINE size_t find_byte(const char *string, size_t from, size_t to, uint8_t byte) {
  if (from >= to)
    return to;
  if (!may_read_ahead()) {
    while (from < to && (uint8_t)string[from] != byte)
      from++;
    return from;
  }
  const char *block = (const char *)round_down((uintptr_t)string + from, 16), *end = string + to;
  unsigned matches = arch_match_block(block, byte) & -1u << (string + from - block);
  while (matches == 0) {
    for (block += 16; (uintptr_t)block % 64 == 0 && block < end; block += 64) {
      if (arch_blocks_hold(block, 4, byte))
        break;
    }
    if (block >= end)
      return to;
    matches = arch_match_block(block, byte);
  }
  return smaller(block + __builtin_ctz(matches) - string, to);
}

// The index of the first `wanted` in [from, to), or `to`.
static size_t find(const char *string, size_t from, size_t to, uint32_t wanted, size_t unit) {
  if (unit == 1)
    return find_byte(string, from, to, wanted);
  while (from < to && character_at(string, from, unit) != wanted)
    from++;
  return from;
}

static bool starts_with(const char *string, const char *prefix, size_t size) {
  while (size > 0 && *string++ == *prefix++)
    size--;
  return size == 0;
}

static uint32_t digit_value(uint32_t character) {
  if (character - '0' < 10)
    return character - '0';
  return (character | 32) - 'a' < 26 ? (character | 32) - 'a' + 10 : UINT32_MAX;
}

static bool number_ends_within(const char *string, size_t count, unsigned scan, unsigned base) {
  size_t unit = unit_of(scan), index = 0;
  bool real = (scan & SCAN_KIND) == SCAN_REAL, point_allowed = real, exponent_allowed = real;
#define NEXT_IS(test) (index < count && (character = character_at(string, index, unit), test))
  uint32_t character;
  while (NEXT_IS(character == ' ' || character - '\t' < 5))
    index++;
  index += NEXT_IS(character == '+' || character == '-');
  size_t digits = index;
  if (real && NEXT_IS((character | 32) == 'i' || (character | 32) == 'n')) {
    const char *word = (character | 32) == 'i' ? "infinity" : "nan(";
    for (; *word &&
           NEXT_IS(character == (uint32_t)*word || (*word != '(' && character + 32 == (uint32_t)*word));
         word++)
      index++;
    if (!*word && character != '(')
      return true;
    while (!*word && NEXT_IS(digit_value(character) < 36 || character == '_'))
      index++;
    return index < count;
  }
  if (real)
    base = 0;
  if (base == 1 || base > 36)
    return true;
  if ((base == 0 || base == 16) && NEXT_IS(character == '0')) {
    index++;
    bool hexadecimal = NEXT_IS((character | 32) == 'x');
    index += hexadecimal;
    base = hexadecimal || base == 16 ? 16 : real ? 10 : 8;
  }
  base = base ? base : 10;
  for (;; index++) {
    if (NEXT_IS(digit_value(character) < base))
      continue;
    if (point_allowed && NEXT_IS(character == '.')) {
      point_allowed = false;
    } else if (exponent_allowed && index > digits + !point_allowed &&
               NEXT_IS((character | 32) == (base == 16 ? 'p' : 'e'))) {
      point_allowed = exponent_allowed = false;
      base = 10;
      index++;
      index -= !NEXT_IS(character == '+' || character == '-');
    } else {
      return index < count;
    }
  }
#undef NEXT_IS
}

// Whether the scan ends in [from, to), given that it did not before. These characters lie in one page.
static bool ends_within(const char *string, size_t from, size_t to, unsigned scan, uintptr_t operand) {
  size_t unit = unit_of(scan);
  unsigned kind = scan & SCAN_KIND;
  if (kind == SCAN_INTEGER || kind == SCAN_REAL)
    return number_ends_within(string, to, scan, operand);
  if (kind != SCAN_MEMORY && find(string, from, to, 0, unit) < to)
    return true;
  if ((kind == SCAN_CHARACTER || kind == SCAN_MEMORY) && find(string, from, to, operand, unit) < to)
    return true;
  if (kind < SCAN_OUTSIDE_SET)
    return false;

  const char *other = (const char *)operand;
  size_t length = find(other, 0, WEAVEC_ADDRESS_END, 0, unit);
  if (kind == SCAN_SUBSTRING || kind == SCAN_FOLDED_SUBSTRING) {
    for (from -= smaller(from, length); from + length <= to; from++) {
      if (kind == SCAN_SUBSTRING ? starts_with(string + from * unit, other, length * unit)
                                 : strncasecmp(string + from, other, length) == 0)
        return true;
    }
    return false;
  }
  for (; from < to; from++) {
    bool inside = find(other, 0, length, character_at(string, from, unit), unit) < length;
    if (inside == (kind == SCAN_INSIDE_SET))
      return true;
  }
  return false;
}

// Untracked memory may end with the page, so a scan that can stop early goes no further in one step.
static size_t step_end(const char *string, size_t from, size_t to, size_t unit) {
  size_t in_page = (PAGE - (uintptr_t)(string + from * unit) % PAGE + unit - 1) / unit;
  return smaller(to, from + smaller(in_page, from + NEAR));
}

// The look ahead grows with the characters passed, which pay for it.
static size_t look_ahead(size_t passed, size_t limit) { return smaller(limit, larger(passed * 32, FAR)); }

__attribute__((noinline)) static void scan_slowly(const char *string, size_t limit, unsigned scan,
                                                  uintptr_t operand, struct site site) {
  size_t unit = unit_of(scan);
  for (size_t passed = 0; passed < limit;) {
    struct reach reach = reach_of(string, look_ahead(passed, limit), unit);
    if (reach.count >= limit || ((scan & SCAN_KIND) != SCAN_MEMORY && ends_in_zero(string, reach, unit)))
      return;
    while (passed < reach.count) {
      size_t end = step_end(string, passed, reach.count, unit);
      // Once the scan has reached a page, a zero at that page's end settles it too.
      size_t page_end = passed + (PAGE - (uintptr_t)(string + passed) % PAGE);
      if (scan < SCAN_WIDE && scan != SCAN_MEMORY && page_end <= reach.count && string[page_end - 1] == 0)
        return;
      if (ends_within(string, passed, end, scan, operand))
        return;
      passed = end;
    }
    if (reach.final)
      return __weavec_bad_access(string, (reach.count + 1) * unit, site.file, site.word);
  }
}

__attribute__((noinline)) static void scan_further(const char *string, size_t limit, unsigned scan,
                                                   uintptr_t operand, struct site site) {
  if (scan >= SCAN_WIDE || !is_safe_further_on(string, limit, scan != SCAN_MEMORY))
    scan_slowly(string, limit, scan, operand, site);
}

void __weavec_guard_string(const char *string, const char *file, uint64_t site) {
  if (unlikely(!is_plainly_safe(string, WEAVEC_NO_LIMIT, true)))
    scan_further(string, WEAVEC_NO_LIMIT, SCAN_TERMINATOR, 0, (struct site){file, site});
}

void __weavec_guard_scan(const void *string, size_t limit, unsigned scan, uintptr_t operand, const char *file,
                         uint64_t site) {
  if (unlikely(limit == 0))
    return;
  if (unlikely(scan >= SCAN_WIDE || !is_plainly_safe(string, limit, scan != SCAN_MEMORY)))
    scan_further(string, limit, scan, operand, (struct site){file, site});
}

// The characters before the terminator, the limit or the object's end, whichever comes first.
static size_t measure(const char *string, size_t limit, size_t unit, bool *overruns) {
  size_t passed = 0;
  for (*overruns = false; passed < limit && !*overruns;) {
    struct reach reach = reach_of(string, look_ahead(passed, limit), unit);
    size_t end = larger(passed, smaller(reach.count, limit));
    passed = find(string, passed, end, 0, unit);
    if (passed < end || passed == limit)
      break;
    *overruns = reach.final;
  }
  return passed;
}

size_t __weavec_unterminated(const void *string, size_t limit, size_t unit) {
  bool overruns;
  size_t length = measure(string, limit, unit, &overruns);
  return overruns ? length : WEAVEC_NO_LIMIT;
}

__attribute__((noinline)) static size_t measure_slowly(const char *string, size_t limit, size_t unit,
                                                       struct site site) {
  bool overruns;
  size_t length = measure(string, limit, unit, &overruns);
  if (overruns)
    __weavec_bad_access(string, (length + 1) * unit, site.file, site.word);
  return length;
}

size_t __weavec_guard_length(const void *string, size_t limit, unsigned scan, const char *file,
                             uint64_t site) {
  if (unlikely(limit == 0))
    return 0;
  ptrdiff_t left = bytes_near(string);
  if (likely(scan == 0 && left > 0)) {
    size_t length = find_byte(string, 0, smaller(left, limit), 0);
    if (likely(length < (size_t)left))
      return length;
  }
  return measure_slowly(string, limit, unit_of(scan), (struct site){file, site});
}

// A locale may fold more than ASCII, which only makes this end sooner than the call.
static uint32_t folded(uint32_t character) { return character - 'A' < 26 ? character | 32 : character; }

static bool differ_within(const char *first, const char *second, size_t from, size_t to, unsigned scan) {
  size_t unit = unit_of(scan);
  for (; from < to; from++) {
    // Skips equal blocks, where both lie in pages that the comparison has reached.
    for (; unit == 1 && may_read_ahead() && from + 16 < to && (uintptr_t)(first + from) % PAGE < PAGE - 16 &&
           (uintptr_t)(second + from) % PAGE < PAGE - 16;
         from += 16) {
      if (arch_match_comparison_ends(first + from, second + from))
        break;
    }
    uint32_t a = character_at(first, from, unit), b = character_at(second, from, unit);
    if (a == 0 || (a != b && ((scan & SCAN_KIND) == SCAN_DIFFERENCE || folded(a) != folded(b))))
      return true;
  }
  return false;
}

__attribute__((noinline)) static void compare_slowly(const char *first, const char *second, size_t limit,
                                                     unsigned scan, struct site site) {
  size_t unit = unit_of(scan);
  if (unit == 1 && (is_plainly_safe(first, limit, true) || is_safe_further_on(first, limit, true)) &&
      (is_plainly_safe(second, limit, true) || is_safe_further_on(second, limit, true)))
    return;
  for (size_t passed = 0; passed < limit;) {
    struct reach a = reach_of(first, look_ahead(passed, limit), unit);
    struct reach b = reach_of(second, look_ahead(passed, limit), unit);
    if ((a.count >= limit || ends_in_zero(first, a, unit)) &&
        (b.count >= limit || ends_in_zero(second, b, unit)))
      return;
    size_t end = smaller(a.count, b.count);
    if (end > passed && differ_within(first, second, passed, end, scan))
      return;
    passed = end;
    bool first_ended = a.final && a.count == end;
    if (first_ended || (b.final && b.count == end))
      return __weavec_bad_access(first_ended ? first : second, (end + 1) * unit, site.file, site.word);
  }
}

void __weavec_guard_compare(const void *first, const void *second, size_t limit, unsigned scan,
                            const char *file, uint64_t site) {
  if (unlikely(limit == 0))
    return;
  if (unlikely(scan >= SCAN_WIDE || !is_plainly_safe(first, limit, true) ||
               !is_plainly_safe(second, limit, true)))
    compare_slowly(first, second, limit, scan, (struct site){file, site});
}
