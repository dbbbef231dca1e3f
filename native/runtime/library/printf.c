// The guard of formatted output. One pass over the format guards each argument and bounds the output's
// length. Only when the bound does not fit the buffer is the output measured, by the C library itself.
#include "format.h"

#include <errno.h>
#include <langinfo.h>
#include <printf.h>
#include <stdlib.h>
#include <string.h>

// Arguments named by position are guarded up to this one.
enum { MOST_POSITIONS = 128 };
// A bound for output of unknown length, which no number of conversions can make wrap.
#define UNBOUNDED (1ul << 32)

enum storage { STORAGE_NONE, STORAGE_WORD, STORAGE_DOUBLE, STORAGE_LONG_DOUBLE, STORAGE_UNKNOWN };

struct conversion {
  // Positions count from 1. A width or precision whose position is 0 is the number beside it.
  size_t position, width_position, precision_position;
  size_t width, precision;
  enum length length;
  uint32_t letter;
  enum storage storage;
  // Digits and their grouping come from the locale.
  bool localised;
  bool positional;
};

union value {
  uint64_t word;
  double real;
};

struct call {
  struct site site;
  char *buffer;
  size_t capacity;
  const char *types;
  size_t count;
  // The characters of output, at most.
  size_t bound;
  // The bytes that can be stored in the buffer before one of the call's own strings is overwritten.
  size_t before_input;
};

// `%S` and `%C` are little known, so programs register them for types of their own.
__attribute__((cold, noinline)) static bool is_registered(char letter) {
  int type = -1;
  return parse_printf_format((char[]){'%', letter, 0}, 1, &type) != 1 ||
         type != (letter == 'S' ? PA_WSTRING : PA_WCHAR);
}

ALWAYS_INLINE enum storage storage_of(uint32_t letter, enum length length) {
  switch (letter) {
  case 'C':
  case 'S':
    return is_registered(letter) ? STORAGE_UNKNOWN : STORAGE_WORD;
  case 'd':
  case 'i':
  case 'u':
  case 'o':
  case 'x':
  case 'X':
  case 'b':
  case 'B':
  case 'c':
  case 's':
  case 'p':
  case 'n':
    return STORAGE_WORD;
  case '%':
  case 'm':
    return STORAGE_NONE;
  default:
    return !is_real_conversion(letter) ? STORAGE_UNKNOWN
           : length == LENGTH_LONGEST  ? STORAGE_LONG_DOUBLE
                                       : STORAGE_DOUBLE;
  }
}

ALWAYS_INLINE size_t take_star(struct format *format, struct conversion *conversion, size_t *used) {
  size_t position = take_position(format);
  conversion->positional |= position != 0;
  return position ? position : ++*used;
}

// Reads the position, flags, width and precision.
ALWAYS_INLINE void take_options(struct format *format, struct conversion *conversion, size_t *used) {
  conversion->position = take_position(format);
  conversion->positional = conversion->position != 0;
  for (uint32_t flag; flag = peek(format), flag == '-' || flag == '0' || flag == '+' || flag == ' ' ||
                                               flag == '#' || flag == '\'' || flag == 'I';
       take(format))
    conversion->localised |= flag == '\'' || flag == 'I';
  if (take_if(format, '*'))
    conversion->width_position = take_star(format, conversion, used);
  else
    conversion->width = take_number(format);
  if (take_if(format, '.')) {
    if (take_if(format, '*'))
      conversion->precision_position = take_star(format, conversion, used);
    else
      conversion->precision = take_number(format);
  }
}

// Reads what follows a '%'. `used` counts the arguments taken in order.
ALWAYS_INLINE struct conversion take_conversion(struct format *format, size_t *used) {
  struct conversion conversion = {.precision = WEAVEC_NO_LIMIT};
  if (peek(format) < 'a')
    take_options(format, &conversion, used);
  conversion.length = take_length(format);
  conversion.letter = take(format);
  conversion.storage = storage_of(conversion.letter, conversion.length);
  if (conversion.storage != STORAGE_NONE && conversion.storage != STORAGE_UNKNOWN && conversion.position == 0)
    conversion.position = ++*used;
  return conversion;
}

// Moves past the next '%', adding the characters before it to `count`.
ALWAYS_INLINE bool next_conversion(struct format *format, size_t *count) {
  for (uint32_t character; (character = take(format)) != 0; ++*count) {
    if (character == '%')
      return true;
  }
  return false;
}

ALWAYS_INLINE union value fetch(va_list list, enum storage storage) {
  union value value = {0};
  if (storage == STORAGE_WORD)
    value.word = va_arg(list, uint64_t);
  else if (storage == STORAGE_DOUBLE)
    value.real = va_arg(list, double);
  else if (storage == STORAGE_LONG_DOUBLE)
    (void)va_arg(list, long double);
  return value;
}

static void note_input(struct call *call, const char *string, size_t size) {
  if (size > 0 && string + size > call->buffer)
    call->before_input = smaller(call->before_input, string > call->buffer ? string - call->buffer : 0);
}

static size_t guard_text(struct call *call, const char *string, size_t limit, bool wide, size_t format_unit) {
  // glibc prints a null string as "(null)".
  if (!string)
    return 6;
  unsigned scan = wide ? SCAN_WIDE : 0;
  // A precision counts characters of the output, which need not be those of the argument.
  if (unlikely(unit_of(scan) != format_unit) && limit != WEAVEC_NO_LIMIT) {
    if (wide) {
      __weavec_guard_wides(call->site, string, (const wchar_t *)string, WEAVEC_NO_LIMIT, limit, NULL);
      limit = (limit + MB_CUR_MAX - 1) / MB_CUR_MAX;
    } else {
      __weavec_guard_multibytes(call->site, string, string, WEAVEC_NO_LIMIT, limit, NULL);
    }
  }
  if (!call->buffer) {
    __weavec_guard_scan(string, limit, scan, 0, call->site.file, call->site.word);
    return 0;
  }
  size_t length = __weavec_guard_length(string, limit, scan, call->site.file, call->site.word);
  note_input(call, string, (length + (length < limit)) * unit_of(scan));
  return unit_of(scan) == format_unit ? length : UNBOUNDED;
}

ALWAYS_INLINE size_t integer_bound(const struct conversion *conversion, uint64_t word, size_t precision) {
  bool is_signed = conversion->letter == 'd' || conversion->letter == 'i';
  if (conversion->length <= LENGTH_INT)
    word = is_signed ? (uint64_t)(int32_t)word : (uint32_t)word;
  if (is_signed && (int64_t)word < 0)
    word = -word;
  size_t bits = 64 - __builtin_clzl(word | 1), digits;
  if (is_signed || conversion->letter == 'u')
    digits = bits * 1234 / 4096 + 1;
  else
    digits = (conversion->letter | 32) == 'x' ? (bits + 3) / 4 : bits;
  // A sign, or a prefix.
  return larger(digits, precision == WEAVEC_NO_LIMIT ? 0 : precision) + (is_signed ? 1 : 2);
}

// It has to be tight: buffers for numbers are, and measuring formats the number a second time.
ALWAYS_INLINE size_t real_bound(uint32_t letter, uint64_t word, size_t precision) {
  size_t digits = precision != WEAVEC_NO_LIMIT ? precision : letter == 'a' ? 13 : 6;
  size_t sign_and_point = 1 + strlen(nl_langinfo(RADIXCHAR)), exponent = word >> 52 & 0x7ff;
  switch (letter) {
  case 'f':
    return sign_and_point + digits + 2 + (exponent > 1023 ? (exponent - 1023) * 1234 / 4096 : 0);
  case 'g':
    return sign_and_point + larger(digits, 1) + (sizeof "e-308" - 1);
  case 'e':
    return sign_and_point + digits + (sizeof "1e-308" - 1);
  default:
    return sign_and_point + digits + (sizeof "0x1p-1022" - 1);
  }
}

// Guards the conversion's argument, and returns the most characters that it prints before padding.
ALWAYS_INLINE size_t guard_value(struct call *call, const struct conversion *conversion, union value value,
                                 size_t precision, size_t format_unit) {
  switch (conversion->letter) {
  case 's':
  case 'S': {
    bool wide = conversion->letter == 'S' || conversion->length >= LENGTH_LONG;
    return guard_text(call, (const char *)value.word, precision, wide, format_unit);
  }
  case 'n':
    guard_bytes((void *)value.word, integer_size(conversion->length), writing(call->site));
    return 0;
  case '%':
    return 1;
  case 'c':
  case 'C':
    return conversion->letter == 'c' && conversion->length < LENGTH_LONG ? 1 : MB_LEN_MAX;
  case 'p':
    return 20 + (precision == WEAVEC_NO_LIMIT ? 0 : precision);
  }
  if (conversion->localised || (conversion->storage != STORAGE_WORD && conversion->storage != STORAGE_DOUBLE))
    return UNBOUNDED;
  if (conversion->storage == STORAGE_WORD)
    return integer_bound(conversion, value.word, precision);
  return real_bound(conversion->letter | 32, value.word, precision);
}

ALWAYS_INLINE bool guard_conversion(struct call *call, const struct conversion *conversion, int star_width,
                                    int star_precision, union value value, size_t format_unit) {
  size_t last =
      larger(conversion->position, larger(conversion->width_position, conversion->precision_position));
  bool follows = (conversion->letter | 32) == 's' || conversion->letter == 'n';
  if (unlikely(call->types && last > call->count)) {
    fail_check(call->site, WEAVEC_VIOLATION, 0, 0);
    return false;
  }
  size_t width = conversion->width_position ? (size_t)__builtin_labs(star_width) : conversion->width;
  size_t precision = conversion->precision;
  if (conversion->precision_position && star_precision >= 0)
    precision = star_precision;
  if (unlikely(follows && !may_be_pointer(call->types, call->count, conversion->position - 1))) {
    fail_check(call->site, WEAVEC_VIOLATION, 0, 0);
    return false;
  }
  call->bound += larger(width, guard_value(call, conversion, value, precision, format_unit));
  return true;
}

// A format that names positions: every argument's storage has to be known before any can be fetched.
__attribute__((cold, noinline)) static bool walk_positions(struct call *call, struct format start,
                                                           va_list list) {
  uint8_t storages[MOST_POSITIONS + 1] = {0};
  size_t used = 0, last = 0, ignored = 0;
  call->bound = UNBOUNDED;
  for (struct format format = start; next_conversion(&format, &ignored);) {
    struct conversion conversion = take_conversion(&format, &used);
    last = larger(larger(last, conversion.position),
                  larger(conversion.width_position, conversion.precision_position));
    if (last > MOST_POSITIONS || conversion.storage == STORAGE_UNKNOWN)
      return true;
    storages[conversion.width_position] = storages[conversion.precision_position] = STORAGE_WORD;
    if (conversion.storage != STORAGE_NONE)
      storages[conversion.position] = conversion.storage;
  }
  union value values[MOST_POSITIONS + 1] = {{0}};
  va_list rest;
  va_copy(rest, list);
  for (size_t position = 1; position <= last; position++)
    values[position] = fetch(rest, storages[position] ? storages[position] : STORAGE_WORD);
  va_end(rest);
  used = 0;
  for (struct format format = start; next_conversion(&format, &ignored);) {
    struct conversion conversion = take_conversion(&format, &used);
    if (!guard_conversion(call, &conversion, values[conversion.width_position].word,
                          values[conversion.precision_position].word, values[conversion.position],
                          format.unit))
      return false;
  }
  return true;
}

// `rest` is a copy of `list`, and is left where the C library will leave that, unless positions are named.
ALWAYS_INLINE bool walk(struct call *call, struct format start, va_list list, va_list rest) {
  size_t used = 0;
  for (struct format format = start; next_conversion(&format, &call->bound);) {
    struct conversion conversion = take_conversion(&format, &used);
    if (unlikely(conversion.positional))
      return walk_positions(call, start, list);
    if (unlikely(conversion.storage == STORAGE_UNKNOWN)) {
      // The program may have registered the letter, with any number of arguments.
      call->bound = UNBOUNDED;
      break;
    }
    int width = conversion.width_position ? va_arg(rest, int) : 0;
    int precision = conversion.precision_position ? va_arg(rest, int) : 0;
    if (!guard_conversion(call, &conversion, width, precision, fetch(rest, conversion.storage), start.unit))
      return false;
  }
  return true;
}

static bool takes_arguments(struct format format) {
  size_t used = 0, ignored = 0;
  while (next_conversion(&format, &ignored)) {
    if (take_conversion(&format, &used).position != 0)
      return true;
  }
  return used != 0;
}

static ssize_t count_bytes(void *total, const char *bytes, size_t size) {
  *(size_t *)total += size;
  return size;
}

// Unlike a result, a stream also tells how much a call that fails has produced.
static size_t measure_in_stream(struct format format, va_list list) {
  int saved = errno;
  wchar_t *text = NULL;
  size_t length = 0;
  FILE *sink = format.unit == 1 ? fopencookie(&length, "w", (cookie_io_functions_t){.write = count_bytes})
                                : open_wmemstream(&text, &length);
  if (!sink)
    return 0;
  va_list copy;
  va_copy(copy, list);
  errno = saved;
  if (format.unit == 1)
    vfprintf(sink, format.at, copy);
  else
    vfwprintf(sink, (const wchar_t *)format.at, copy);
  va_end(copy);
  fclose(sink);
  __builtin_free(text);
  return length;
}

// The characters that the call will produce, before it ends or fails.
static size_t measure(struct format format, va_list list) {
  int saved = errno;
  va_list copy;
  va_copy(copy, list);
  int result = format.unit == 1 ? vsnprintf(NULL, 0, format.at, copy) : -1;
  va_end(copy);
  errno = saved;
  size_t length = result < 0 ? measure_in_stream(format, list) : (size_t)result;
  errno = saved;
  return length;
}

ALWAYS_INLINE void guard_call(struct call *call, size_t have, struct format format, va_list list,
                              va_list rest) {
  if (call->capacity == 0)
    call->buffer = NULL;
  call->before_input = WEAVEC_NO_LIMIT;
  if (!walk(call, format, list, rest) || !call->buffer)
    return;
  if (unlikely(format.at >= call->buffer))
    note_input(call, format.at, format.unit);

  size_t allowed = smaller(have, call->before_input);
  if (call->bound < UNBOUNDED || call->capacity < UNBOUNDED) {
    size_t most = smaller(call->bound + 1, call->capacity) * format.unit;
    if (likely(most <= allowed && room_for(call->buffer, most) == most))
      return;
  }
  size_t size = smaller(measure(format, list) + 1, call->capacity) * format.unit;
  if (size > have)
    fail_check(writing(call->site), WEAVEC_LEN, size, have);
  else if (room_for(call->buffer, size) < size)
    __weavec_bad_access(call->buffer, size, call->site.file, writing(call->site).word);
  else if (size > call->before_input)
    fail_check(call->site, WEAVEC_DISJOINT, size, call->before_input);
}

static void guard_any_call(struct call *call, size_t have, unsigned scan, const void *format, va_list list) {
  va_list rest;
  arch_copy_list(rest, list);
  if (likely(scan == 0))
    guard_call(call, have, (struct format){format, 1}, list, rest);
  else
    guard_call(call, have, (struct format){format, sizeof(wchar_t)}, list, rest);
  if (!call->types)
    __weavec_list_consumed(list, rest);
}

void __weavec_guard_printf(const char *file, uint64_t site, unsigned scan, void *buffer, size_t capacity,
                           size_t have, const char *types, const void *format, ...) {
  struct call call = {{file, site}, buffer, capacity, types};
  while (types[call.count])
    call.count++;
  va_list list;
  va_start(list, format);
  if (format)
    guard_any_call(&call, have, scan, format, list);
  va_end(list);
}

void __weavec_guard_vprintf(const char *file, uint64_t site, unsigned scan, void *buffer, size_t capacity,
                            size_t have, const void *format, va_list list) {
  struct call call = {{file, site}, buffer, capacity};
  if (!format || !guard_bytes(list, sizeof(va_list), call.site))
    return;
  if (unlikely(__weavec_list_is_invalid(list)) && takes_arguments((struct format){format, unit_of(scan)}))
    fail_check(call.site, WEAVEC_VIOLATION, 0, 0);
  else
    guard_any_call(&call, have, scan, format, list);
}
