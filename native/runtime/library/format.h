// The pieces of a conversion that the printf and scanf families spell alike.
#ifndef WEAVEC_LIBRARY_FORMAT_H
#define WEAVEC_LIBRARY_FORMAT_H

#include "support.h"

#include <limits.h>

// A format that has been guarded.
struct format {
  const char *at;
  size_t unit;
};

ALWAYS_INLINE uint32_t peek(const struct format *format) { return character_at(format->at, 0, format->unit); }

// Stays on the terminator.
ALWAYS_INLINE uint32_t take(struct format *format) {
  uint32_t character = peek(format);
  if (character != 0)
    format->at += format->unit;
  return character;
}

ALWAYS_INLINE bool take_if(struct format *format, uint32_t character) {
  return peek(format) == character && take(format);
}

// Zero if there are no digits, and above INT_MAX if there are too many.
ALWAYS_INLINE size_t take_number(struct format *format) {
  size_t number = 0;
  while (peek(format) - '0' < 10)
    number = smaller(number * 10 + (take(format) - '0'), INT_MAX + 1ul);
  return number;
}

// The N of "N$", or zero.
ALWAYS_INLINE size_t take_position(struct format *format) {
  struct format ahead = *format;
  size_t position = take_number(&ahead);
  if (position == 0 || !take_if(&ahead, '$'))
    return 0;
  *format = ahead;
  return position;
}

// A length modifier, as the size of its integer. LONGEST also makes a floating type `long double`.
enum length { LENGTH_CHAR = 1, LENGTH_SHORT = 2, LENGTH_INT = 4, LENGTH_LONG = 8, LENGTH_LONGEST = 16 };

ALWAYS_INLINE enum length take_length(struct format *format) {
  switch (peek(format)) {
  case 'h':
    take(format);
    return take_if(format, 'h') ? LENGTH_CHAR : LENGTH_SHORT;
  case 'l':
    take(format);
    return take_if(format, 'l') ? LENGTH_LONGEST : LENGTH_LONG;
  case 'L':
  case 'q':
    take(format);
    return LENGTH_LONGEST;
  case 'j':
  case 'z':
  case 'Z':
  case 't':
    take(format);
    return LENGTH_LONG;
  default:
    return LENGTH_INT;
  }
}

static inline size_t integer_size(enum length length) { return smaller(length, sizeof(long)); }

static inline bool is_real_conversion(uint32_t letter) {
  return (letter | 32) == 'a' || ((letter | 32) >= 'e' && (letter | 32) <= 'g');
}

// Whether a call whose variadic arguments have these `types` passes a pointer at `index`. Null types are
// unknown.
static inline bool may_be_pointer(const char *types, size_t count, size_t index) {
  return !types || (index < count && types[index] == 'p');
}

#endif
