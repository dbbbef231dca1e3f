// Formatted input. A conversion whose output might not fit is sent to storage of the guard's own, and the
// call is stopped only if that conversion ran and did not fit.
#include "format.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum target_kind {
  TARGET_FITS,
  // Its size is fixed, and too large.
  TARGET_BAD,
  // A string of unknown length, which the C library is told to allocate.
  TARGET_TEXT,
  // It changes the encoding, so it may fail halfway, and the characters read do not tell how much it stored.
  // Its stand-in is a mapping that starts with bytes of UNSET.
  TARGET_TRANSCODED,
};

// No wide character consists of this byte, and UTF-8 does not contain it.
enum { UNSET = 0xff, MOST_MARKED = 64 * 1024 };

struct conversion {
  // Where it starts, where its flags start, where its length modifier starts, and where it ends.
  const char *start, *flags, *modifier, *end;
  // Counts from 1; 0 if nothing is stored.
  size_t position;
  uint32_t letter;
  // The bytes stored, or at most stored if it is text, whose characters have `text_unit` bytes.
  size_t size, text_unit;
  // For `%c`, which stores as many characters as it reads: the size of one.
  size_t character_unit;
  // It stores a pointer to a new block, or null if it fails.
  bool allocates;
};

struct target {
  enum target_kind kind;
  struct conversion conversion;
  void *pointer, *stand_in;
  // The characters read before and after it. Text may itself hold zeros.
  int before, after;
  // The bytes of a TARGET_TRANSCODED's stand-in, and how many of them started as UNSET.
  size_t mapped, marked;
};

struct call {
  struct site site;
  unsigned how;
  void *source;
  struct format format;
  const char *types;
  // The characters in the input, if it is a string and has been measured.
  size_t input_length;
  // A bit for each of the first 64 targets: those that the call set, and those that began in no object.
  uint64_t set, vacant;
};

// A bit for each of the first 64 targets, of the thread's last call with `SCANF_RECORDS`.
static _Thread_local uint64_t set_targets;

static uint64_t bit_of(size_t position) { return position <= 64 ? UINT64_C(1) << (position - 1) : 0; }

static bool size_conversion(struct conversion *conversion, const struct format *format, size_t width,
                            enum length length) {
  uint32_t letter = conversion->letter;
  bool wide = letter == 'S' || letter == 'C' || length >= LENGTH_LONG;
  // A wide character of input may become several bytes.
  size_t character = wide ? sizeof(wchar_t) : format->unit == 1 ? 1 : MB_CUR_MAX;
  if ((letter | 32) == 's' || letter == '[') {
    conversion->text_unit = wide ? sizeof(wchar_t) : 1;
    conversion->size = width && width <= INT_MAX ? (width + 1) * character : WEAVEC_NO_LIMIT;
  } else if ((letter | 32) == 'c') {
    conversion->size = (width ? width : 1) * character;
    conversion->character_unit = wide ? sizeof(wchar_t) : 1;
  } else if (is_real_conversion(letter)) {
    // Only ten bytes of a `long double` are stored.
    conversion->size = length == LENGTH_LONGEST ? 10 : length == LENGTH_LONG ? sizeof(double) : sizeof(float);
  } else if (letter != 0 && letter < 128 && strchr("diouxXbnp", letter)) {
    conversion->size = letter == 'p' ? sizeof(void *) : integer_size(length);
  } else {
    return letter == '%';
  }
  return true;
}

// In glibc's older dialect, `a` before a string conversion means what `m` does.
static bool take_allocation(struct format *format, unsigned how) {
  struct format ahead = *format;
  if (how & SCANF_GNU && take_if(&ahead, 'a') && ((peek(&ahead) | 32) == 's' || peek(&ahead) == '['))
    return take(format);
  return take_if(format, 'm');
}

// Reads the next conversion that stores. False at the format's end, and where the C library would give up.
static bool next_conversion(struct format *format, struct conversion *conversion, size_t *used,
                            unsigned how) {
  for (uint32_t character; (character = take(format)) != 0;) {
    if (character != '%')
      continue;
    *conversion = (struct conversion){.start = format->at - format->unit};
    conversion->position = take_position(format);
    conversion->flags = format->at;
    bool suppressed = false;
    while (peek(format) == '*' || peek(format) == '\'' || peek(format) == 'I')
      suppressed |= take(format) == '*';
    size_t width = take_number(format);
    conversion->modifier = format->at;
    bool allocates = take_allocation(format, how);
    enum length length = take_length(format);
    conversion->letter = take(format);
    if (conversion->letter == '[') {
      take_if(format, '^');
      take_if(format, ']');
      while ((character = take(format)) != ']') {
        if (character == 0)
          return false;
      }
    }
    conversion->end = format->at;
    if (!size_conversion(conversion, format, width, length))
      return false;
    if (suppressed || conversion->letter == '%')
      continue;
    if (allocates && (conversion->text_unit || (conversion->letter | 32) == 'c')) {
      conversion->allocates = true;
      conversion->size = sizeof(void *);
      conversion->text_unit = 0;
      conversion->character_unit = 0;
    }
    if (conversion->position == 0)
      conversion->position = ++*used;
    return true;
  }
  return false;
}

// The headers declare one dialect's functions under the plain names. Only newer C libraries have C23's.
typedef int scanner(void *source, const void *format, va_list list);
#define SCANNERS(dialect, prefix, ...)                                                                       \
  __VA_ARGS__ scanner dialect##_vfscanf __asm__(prefix "vfscanf"),                                           \
      dialect##_vsscanf __asm__(prefix "vsscanf"), dialect##_vfwscanf __asm__(prefix "vfwscanf"),            \
      dialect##_vswscanf __asm__(prefix "vswscanf");                                                         \
  static scanner *dialect##_scanner(unsigned how) {                                                          \
    if (how & SCAN_WIDE)                                                                                     \
      return how & SCANF_STRING ? dialect##_vswscanf : dialect##_vfwscanf;                                   \
    return how & SCANF_STRING ? dialect##_vsscanf : dialect##_vfscanf;                                       \
  }
SCANNERS(gnu, "")
SCANNERS(c99, "__isoc99_")
SCANNERS(c23, "__isoc23_", __attribute__((weak, visibility("default"))))

static int run(const struct call *call, const void *format, va_list list) {
  unsigned how = call->how;
  scanner *scan = how & SCANF_GNU ? gnu_scanner(how) : how & SCANF_C23 ? c23_scanner(how) : NULL;
  return (scan ? scan : c99_scanner(how))(how & SCANF_STDIN ? stdin : call->source, format, list);
}

static struct target classify(struct call *call, const struct conversion *conversion, va_list list) {
  struct target target = {TARGET_BAD, *conversion, .after = -1};
  if (!may_be_pointer(call->types, call->types ? strlen(call->types) : 0, conversion->position - 1))
    return target;
  target.pointer = arch_pointer_in_list(list, conversion->position - 1);
  if (call->vacant & bit_of(conversion->position))
    return target;
  size_t size = conversion->size;
  if (conversion->text_unit && (call->how & (SCANF_STRING | SCAN_WIDE)) == SCANF_STRING) {
    if (call->input_length == WEAVEC_NO_LIMIT)
      call->input_length = strlen(call->source);
    size = smaller(size, (call->input_length + 1) * conversion->text_unit);
  }
  if (size <= MIB && room_for(target.pointer, size) == size)
    target.kind = TARGET_FITS;
  else if (conversion->text_unit)
    target.kind = TARGET_TEXT;
  else if (room_for(target.pointer, size) == size)
    target.kind = TARGET_FITS;
  return target;
}

// This comes before any allocation, since a block of the call's own may be placed where a stray target
// points.
static void find_vacant_targets(struct call *call, va_list list) {
  struct conversion conversion;
  size_t used = 0;
  for (struct format format = call->format; next_conversion(&format, &conversion, &used, call->how);)
    if (!fits(classify(call, &conversion, list).pointer, 1))
      call->vacant |= bit_of(conversion.position);
}

static bool may_overlap(const struct target *first, const struct target *second) {
  uintptr_t a = (uintptr_t)first->pointer, b = (uintptr_t)second->pointer;
  return a <= b ? b - a < first->conversion.size : a - b < second->conversion.size;
}

static char *append(char *out, const char *from, const char *to) { return mempcpy(out, from, to - from); }

static char *append_ascii(char *out, const char *text, size_t unit) {
  for (; *text; text++)
    out = mempcpy(out, &(wchar_t){*text}, unit);
  return out;
}

// Writes the format again without positions, and the arguments that go with it.
static void rewrite(const struct call *call, struct target *targets, size_t count, char *out,
                    void **arguments) {
  const char *copied = call->format.at;
  size_t unit = call->format.unit;
  for (struct target *target = targets; target < targets + count; target++) {
    const struct conversion *conversion = &target->conversion;
    out = append(out, copied, conversion->start);
    copied = conversion->end;
    if (target->kind == TARGET_FITS) {
      out = append(append_ascii(out, "%", unit), conversion->flags, conversion->end);
      *arguments++ = target->pointer;
      // The result does not tell whether a `%n` ran, so a second one does.
      if (conversion->letter == 'n') {
        out = append_ascii(out, "%n", unit);
        *arguments++ = &target->after;
      }
      continue;
    }
    *arguments++ = &target->before;
    *arguments++ = target->kind == TARGET_TEXT ? &target->stand_in : target->stand_in;
    *arguments++ = &target->after;
    if (target->kind != TARGET_TEXT) {
      out = append(append_ascii(out, "%n%", unit), conversion->flags, conversion->end);
      out = append_ascii(out, "%n", unit);
      continue;
    }
    out = append_ascii(out, conversion->letter == '[' ? "%n%" : " %n%", unit);
    out = append(out, conversion->flags, conversion->modifier);
    out = append_ascii(out, conversion->text_unit == 1 || conversion->letter == 'S' ? "m" : "ml", unit);
    struct format letter = {conversion->modifier, unit};
    take_length(&letter);
    out = append_ascii(append(out, letter.at, conversion->end), "%n", unit);
  }
  for (struct format rest = {copied, unit}; (out = mempcpy(out, rest.at, unit), take(&rest));)
    continue;
}

static size_t stored_unit(const struct conversion *conversion) {
  return conversion->text_unit ? conversion->text_unit : conversion->character_unit;
}

// The marks go a little past the target's end, to show a store there.
static void map_transcoded(struct target *target) {
  size_t size = smaller(target->conversion.size, 4096 * MIB) + MB_LEN_MAX;
  target->stand_in = map_scratch(size);
  if (!target->stand_in)
    return;
  size_t room = room_for(target->pointer, smaller(size, MOST_MARKED));
  target->kind = TARGET_TRANSCODED;
  target->mapped = size;
  target->marked = smaller(round_up(room, sizeof(wchar_t)) + MB_LEN_MAX, size);
  memset(target->stand_in, UNSET, target->marked);
}

static bool is_unset(const struct target *target, size_t index, size_t unit) {
  return character_at(target->stand_in, index, unit) == (unit == 1 ? UNSET : UNSET * 0x01010101u);
}

static size_t transcoded_size(const struct target *target) {
  size_t unit = stored_unit(&target->conversion), count = target->marked / unit;
  while (count > 0 && is_unset(target, count - 1, unit))
    count--;
  bool is_text = target->conversion.text_unit, finished = target->after >= 0;
  // Past the marks, the mapping's own zeros show the end.
  if (count == target->marked / unit && !(is_text && character_at(target->stand_in, count - 1, unit) == 0)) {
    while (count < target->mapped / unit && character_at(target->stand_in, count, unit) != 0)
      count++;
    count += is_text && finished;
  }
  // Other encodings than UTF-8 may end a character with UNSET.
  return unit == 1 && !is_text && finished ? larger(count, target->after - target->before) : count * unit;
}

// A `%l[` leaves a gap for each byte that it cannot decode.
static void copy_stored(const struct target *target, size_t size) {
  size_t unit = stored_unit(&target->conversion);
  if (target->kind != TARGET_TRANSCODED || unit == 1) {
    memcpy(target->pointer, target->stand_in, size);
    return;
  }
  for (size_t offset = 0; offset < size; offset += unit)
    if (!is_unset(target, offset / unit, unit))
      memcpy((char *)target->pointer + offset, (char *)target->stand_in + offset, unit);
}

// The bytes that a conversion which ran has stored.
static size_t stored_by(const struct call *call, const struct target *target) {
  const struct conversion *conversion = &target->conversion;
  size_t count = target->after - target->before, unit = conversion->text_unit;
  if (target->kind == TARGET_TRANSCODED)
    return transcoded_size(target);
  // The input may end before the width of a `%c` does.
  if (target->kind == TARGET_BAD)
    return conversion->character_unit ? smaller(count * conversion->character_unit, conversion->size)
                                      : conversion->size;
  if (unit != call->format.unit)
    count = unit == 1 ? strlen(target->stand_in) : wcslen(target->stand_in);
  return (count + 1) * unit;
}

static void deliver(const struct call *call, const struct target *target) {
  size_t size = target->stand_in ? stored_by(call, target) : 0;
  if (size == 0)
    return;
  if (call->vacant & bit_of(target->conversion.position) && fits(target->pointer, size))
    fail_check(call->site, WEAVEC_OBJECT, 0, 0);
  else if (guard_bytes(target->pointer, size, writing(call->site)))
    copy_stored(target, size);
}

__attribute__((noinline)) static int run_diverted(struct call *call, size_t count, va_list list) {
  size_t unit = call->format.unit, used = 0;
  size_t length = unit == 1 ? strlen(call->format.at) : wcslen((const wchar_t *)call->format.at);
  size_t each = sizeof(struct target) + 3 * sizeof(void *) + sizeof " %nml%n" * unit;
  int saved = errno, result = EOF;
  find_vacant_targets(call, list);
  struct target *targets = calloc(1, count * each + (length + 1) * unit);
  if (!targets)
    return EOF;
  void **arguments = (void **)(targets + count);
  char *rewritten = (char *)(arguments + 3 * count);

  struct format format = call->format;
  bool ready = true;
  for (struct target *target = targets; target < targets + count; target++) {
    struct conversion conversion;
    next_conversion(&format, &conversion, &used, call->how);
    *target = classify(call, &conversion, list);
    // It must be stored after an earlier conversion that shares bytes with it.
    for (const struct target *earlier = targets; earlier < target; earlier++)
      if (earlier->kind != TARGET_FITS && target->kind == TARGET_FITS && may_overlap(earlier, target))
        target->kind = TARGET_BAD;
    if (target->kind != TARGET_FITS && stored_unit(&conversion) && stored_unit(&conversion) != unit)
      map_transcoded(target);
    if (target->kind == TARGET_BAD && conversion.text_unit)
      target->kind = TARGET_TEXT;
    if (target->kind == TARGET_BAD) {
      target->stand_in = malloc(conversion.size + sizeof(long double));
      ready &= target->stand_in != NULL;
      if (target->stand_in && conversion.allocates)
        *(void **)target->stand_in = target->stand_in;
    }
  }
  if (ready) {
    rewrite(call, targets, count, rewritten, arguments);
    va_list diverted;
    arch_list_of_pointers(diverted, arguments);
    errno = saved;
    result = run(call, rewritten, diverted);
  }
  saved = errno;
  int assignments = 0;
  for (struct target *target = targets; target < targets + count; target++) {
    if (target->conversion.letter == 'n' ? target->after >= 0 : assignments++ < result) {
      deliver(call, target);
      call->set |= bit_of(target->conversion.position);
    } else if (target->kind == TARGET_TRANSCODED ||
               (target->conversion.allocates && target->stand_in && !*(void **)target->stand_in)) {
      deliver(call, target);
    }
    if (target->kind == TARGET_TRANSCODED)
      system_unmap((uintptr_t)target->stand_in, target->mapped);
    else
      free(target->stand_in);
  }
  free(targets);
  errno = saved;
  return result;
}

static int run_in_place(struct call *call, va_list list) {
  int result = run(call, call->format.at, list);
  struct format format = call->format;
  struct conversion conversion;
  size_t used = 0;
  for (int left = call->how & SCANF_RECORDS ? result : 0; left > 0; left--)
    if (next_conversion(&format, &conversion, &used, call->how))
      call->set |= bit_of(conversion.position);
  return result;
}

static int scan_into_targets(struct call *call, va_list list) {
  size_t count = 0, used = 0;
  bool fits = true;
  struct conversion conversion;
  for (struct format format = call->format; next_conversion(&format, &conversion, &used, call->how); count++)
    fits = fits && classify(call, &conversion, list).kind == TARGET_FITS &&
           !(conversion.letter == 'n' && call->how & SCANF_RECORDS);
  return fits ? run_in_place(call, list) : run_diverted(call, count, list);
}

// `sscanf` measures its input first, so it would leave the object. This reads a copy as a stream instead. A
// digit stands for what follows the object, and a conversion that takes it has gone too far.
static int scan_unterminated(struct call *call, size_t size, va_list list) {
  const char *string = call->source;
  if (size == 0) {
    guard_bytes(string, 1, call->site);
    return EOF;
  }
  int saved = errno, result = EOF;
  find_vacant_targets(call, list);
  char *copy = malloc(size + 1);
  FILE *stream = copy ? fmemopen(copy, size + 1, "r") : NULL;
  if (stream) {
    *(char *)mempcpy(copy, string, size) = '0';
    call->how &= ~SCANF_STRING;
    call->source = stream;
    errno = saved;
    result = scan_into_targets(call, list);
    saved = errno;
    if (ftell(stream) > (long)size)
      guard_bytes(string, size + 1, call->site);
    fclose(stream);
    errno = saved;
  }
  free(copy);
  return result;
}

static int scan(struct call *call, va_list list) {
  size_t size =
      call->how & SCANF_FIELDS ? __weavec_unterminated(call->source, WEAVEC_NO_LIMIT, 1) : WEAVEC_NO_LIMIT;
  call->how &= ~SCANF_FIELDS;
  call->input_length = size;
  int result = size == WEAVEC_NO_LIMIT ? scan_into_targets(call, list) : scan_unterminated(call, size, list);
  if (call->how & SCANF_RECORDS)
    set_targets = call->set;
  return result;
}

int __weavec_was_scanned(size_t position) { return (set_targets & bit_of(position)) != 0; }

int __weavec_scanf(const char *file, uint64_t site, unsigned how, void *source, const char *types,
                   const void *format, ...) {
  va_list list;
  va_start(list, format);
  int result = scan(&(struct call){{file, site}, how, source, {format, unit_of(how)}, types}, list);
  va_end(list);
  return result;
}

int __weavec_vscanf(const char *file, uint64_t site, unsigned how, void *source, const void *format,
                    va_list list) {
  struct call call = {{file, site}, how, source, {format, unit_of(how)}};
  if (guard_bytes(list, sizeof(va_list), call.site) && unlikely(__weavec_list_is_invalid(list)))
    fail_check(call.site, WEAVEC_VIOLATION, 0, 0);
  return scan(&call, list);
}
