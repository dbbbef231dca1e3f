// Guards of calls that look for something, and stop by a rule of their own.
#include "support.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <search.h>
#include <string.h>
#include <time.h>

void __weavec_guard_search(struct site site, const void *memory, unsigned char wanted) {
  __weavec_guard_scan(memory, WEAVEC_NO_LIMIT, SCAN_MEMORY, wanted, site.file, site.word);
}

// The tables of <ctype.h> have an entry for each signed or unsigned character.
void __weavec_guard_character(struct site site, int character) {
  if (unlikely(character < SCHAR_MIN || character > UCHAR_MAX))
    fail_check(site, WEAVEC_INDEX, character, UCHAR_MAX + 1);
}

void __weavec_guard_radix64(struct site site, const char *text) {
  static const char DIGITS[] = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  __weavec_guard_scan(text, 6, SCAN_OUTSIDE_SET, (uintptr_t)DIGITS, site.file, site.word);
}

void __weavec_guard_wide_token(struct site site, const wchar_t *text, const wchar_t *delimiters,
                               wchar_t *const *rest) {
  if (!text && *rest)
    __weavec_guard_scan(*rest, WEAVEC_NO_LIMIT, SCAN_INSIDE_SET | SCAN_WIDE, (uintptr_t)delimiters, site.file,
                        site.word);
}

// Text without a terminator is parsed as a copy, with each thing after it that a date could go on with. A
// parse that takes any of that has gone too far.
void __weavec_guard_date(struct site site, const char *text, const char *format) {
  enum { LONGEST_DATE = 256 };
  size_t room = __weavec_unterminated(text, LONGEST_DATE, 1);
  if (likely(room == WEAVEC_NO_LIMIT) || *format == 0)
    return;
  char copy[LONGEST_DATE + 2];
  memcpy(copy, text, room);
  int saved = errno;
  bool overruns = false;
  for (const char *next = "01 "; *next && !overruns; next++) {
    copy[room] = *next;
    copy[room + 1] = 0;
    // The format may go on after the text has run out, so each of its beginnings is tried.
    char beginning[LONGEST_DATE];
    for (size_t length = 0; format[length] && length + 1 < sizeof beginning && !overruns; length++) {
      beginning[length] = format[length];
      beginning[length + 1] = 0;
      char *end = strptime(copy, beginning, &(struct tm){0});
      overruns = end && end + (format[length + 1] != 0) > copy + room;
    }
  }
  errno = saved;
  if (overruns || room == 0)
    __weavec_bad_access(text, room + 1, site.file, site.word);
}

// A name in a DNS message is a list of counted labels, which may go on at an earlier offset. The call refuses
// one that leaves the message. Without `message`, it does not follow offsets.
void __weavec_guard_domain_name(struct site site, const uint8_t *message, const uint8_t *end,
                                const uint8_t *label) {
  enum { OFFSET = 0xc0, MOST_LABELS = 256 };
  for (int count = 0; count < MOST_LABELS && label >= message && label < end; count++) {
    if (!guard_bytes(label, 1, site) || *label == 0)
      return;
    bool jumps = *label >= OFFSET;
    size_t size = jumps ? 2 : 1 + *label;
    if ((!jumps && *label & OFFSET) || size > (size_t)(end - label) || (jumps && !message) ||
        (message && !guard_bytes(label, size, site)))
      return;
    label = jumps ? message + ((*label - OFFSET) << 8 | label[1]) : label + size;
  }
}

void *__weavec_call_lsearch(struct site site, const void *key, char *table, size_t *count, size_t size,
                            __compar_fn_t compare) {
  void *found = lfind(key, table, count, size, compare);
  if (found)
    return found;
  guard_bytes(key, size, site);
  guard_bytes(table, (*count + 1) * size, writing(site));
  return memcpy(table + (*count)++ * size, key, size);
}

// An entry need only have room for the name that it gets.
int __weavec_call_readdir_r(struct site site, DIR *folder, struct dirent *entry, struct dirent **result) {
  struct dirent whole;
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
  int error = readdir_r(folder, &whole, result);
  if (*result) {
    size_t size = offsetof(struct dirent, d_name) + strlen(whole.d_name) + 1;
    guard_bytes(entry, size, writing(site));
    // The C library copies the padding after the name too.
    *result = memcpy(entry, &whole, larger(size, room_for(entry, smaller(whole.d_reclen, sizeof whole))));
  }
  return error;
}
