// Guards of what the C library keeps between calls: streams, the string being split, and argument lists.
#include "process.h"
#include "support.h"

// glibc's flags: every stream has the magic, and one on a descriptor keeps IS_FILE once it is closed.
#define STREAM_MAGIC 0xfbad0000u
#define STREAM_MAGIC_MASK 0xffff0000u
#define STREAM_IS_FILE 0x2000

// A closed stream is a freed block, except for the standard ones, which only lose their descriptor.
void __weavec_guard_stream(FILE *stream, const char *file, uint64_t site) {
  size_t size = offsetof(FILE, _fileno) + sizeof stream->_fileno;
  if (!guard_bytes(stream, size, (struct site){file, site}))
    return;
  if (unlikely((stream->_flags & STREAM_MAGIC_MASK) != STREAM_MAGIC))
    fail_check((struct site){file, site}, WEAVEC_VIOLATION, 0, 0);
  else if (unlikely(stream->_fileno == -1 && stream->_flags & STREAM_IS_FILE))
    fail_check((struct site){file, site}, WEAVEC_LIVE, 0, 0);
}

void __weavec_guard_standard(int descriptor, const char *file, uint64_t site) {
  __weavec_guard_stream(descriptor == 0 ? stdin : descriptor == 1 ? stdout : stderr, file, site);
}

void __weavec_guard_retained(const void *string, const char *file, uint64_t site) {
  if (string)
    weavec_process->retained_string = string;
  else if (weavec_process->retained_string)
    guard_bytes(weavec_process->retained_string, 1, (struct site){file, site});
}

// A list has no spare bit, so the one consumed last is known by its address and the position it was left at.
static _Thread_local struct {
  const void *list;
  va_list position;
} consumed;

void __weavec_guard_list(const void *list, const char *file, uint64_t site) {
  guard_bytes(list, sizeof(va_list), writing((struct site){file, site}));
  if (consumed.list == list)
    consumed.list = NULL;
}

void __weavec_list_consumed(va_list list, va_list end) {
  if (list->gp_offset == end->gp_offset && list->fp_offset == end->fp_offset &&
      list->overflow_arg_area == end->overflow_arg_area)
    return;
  consumed.list = list;
  *consumed.position = *end;
}

bool __weavec_list_is_invalid(va_list list) {
  // Locals start as zeros.
  if (!list->overflow_arg_area)
    return true;
  return consumed.list == list && __builtin_memcmp(consumed.position, list, sizeof(va_list)) == 0;
}
