// The guards that run before a call into the C library. They keep `errno`, and stop only a call that would
// touch bad memory. Limits count characters, and WEAVEC_NO_LIMIT stands for none.
#ifndef WEAVEC_LIBRARY_H
#define WEAVEC_LIBRARY_H

#include "abi.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/uio.h>

#define WEAVEC_NO_LIMIT SIZE_MAX

// Where a scan ends, besides at the terminator and the limit. The planner has the same numbers.
enum weavec_scan {
  SCAN_TERMINATOR,
  // `operand` is a character.
  SCAN_CHARACTER,
  // The same, but a zero is a character like any other.
  SCAN_MEMORY,
  // `operand` is a string that has been guarded.
  SCAN_OUTSIDE_SET,
  SCAN_INSIDE_SET,
  SCAN_SUBSTRING,
  SCAN_FOLDED_SUBSTRING,
  // `operand` is the base.
  SCAN_INTEGER,
  SCAN_REAL,
  // Only for comparisons.
  SCAN_DIFFERENCE,
  SCAN_FOLDED_DIFFERENCE,
  SCAN_KIND = 15,
  // Added for wide characters.
  SCAN_WIDE = 16,
};

void __weavec_guard_string(const char *string, const char *file, uint64_t site);
void __weavec_guard_scan(const void *string, size_t limit, unsigned scan, uintptr_t operand, const char *file,
                         uint64_t site);
void __weavec_guard_compare(const void *first, const void *second, size_t limit, unsigned scan,
                            const char *file, uint64_t site);
// Guards a string and measures it. `scan` is zero or SCAN_WIDE.
size_t __weavec_guard_length(const void *string, size_t limit, unsigned scan, const char *file,
                             uint64_t site);

// These take the place of a guard and of the call after it.
size_t __weavec_strlen(const char *string, const char *file, uint64_t site);
int __weavec_strcmp(const char *first, const char *second, const char *file, uint64_t site);
int __weavec_strncmp(const char *first, const char *second, size_t limit, const char *file, uint64_t site);

// The string that `strtok` was last given is still live, unless `string` replaces it.
void __weavec_guard_retained(const void *string, const char *file, uint64_t site);
void __weavec_guard_stream(FILE *stream, const char *file, uint64_t site);
// `descriptor` picks the standard stream.
void __weavec_guard_standard(int descriptor, const char *file, uint64_t site);
// An array that ends with null, or null.
void __weavec_guard_strings(char *const *strings, const char *file, uint64_t site);

// For a call that stores at most `capacity` bytes. Returns the buffer to pass: a stand-in when the capacity
// exceeds the room, since only the call can tell how much it needs. Unless the bytes stored will be
// `counted`, the stand-in starts as a copy. `have` is a bound that the compiler knows.
void *__weavec_begin_output(void *buffer, size_t capacity, size_t have, int counted, const char *file,
                            uint64_t site);
// Moves what a stand-in received into the buffer. `filled` is the bytes stored, or WEAVEC_NO_LIMIT if
// unknown; unless they are `counted`, there may be more. Returns the call's `result`, which follows the bytes
// if it is a pointer to them.
uint64_t __weavec_end_output(void *buffer, void *stand_in, size_t filled, uint64_t result, int is_pointer,
                             const char *file, uint64_t site);
// How many of the bytes that a socket counted it has stored.
size_t __weavec_kept_bytes(int socket, int flags, size_t counted);

// The same for a system call that touches at most `capacity` bytes, and fails with EFAULT at a bad one.
void *__weavec_begin_fence(void *buffer, size_t capacity, const char *file, uint64_t site);
uint64_t __weavec_end_fence(void *buffer, void *copy, uint64_t result, const char *file, uint64_t site);

// `types` has a letter for each variadic argument: 'p' for one that can hold a pointer. `buffer` is null
// unless the output goes to memory. `scan` is zero or SCAN_WIDE.
void __weavec_guard_printf(const char *file, uint64_t site, unsigned scan, void *buffer, size_t capacity,
                           size_t have, const char *types, const void *format, ...);
void __weavec_guard_vprintf(const char *file, uint64_t site, unsigned scan, void *buffer, size_t capacity,
                            size_t have, const void *format, va_list list);

// With SCANF_FIELDS nothing has guarded the string, and it needs no terminator.
// With SCANF_RECORDS the caller will ask which targets were set.
// The dialect is C99's, unless it is glibc's older one, in which `%as` allocates, or C23's, in which `%i`
// takes "0b".
enum { SCANF_STRING = 1, SCANF_STDIN = 2, SCANF_FIELDS = 4, SCANF_RECORDS = 8 };
enum { SCANF_GNU = 32, SCANF_C23 = 64 };
// These replace the call, because only its input tells which conversions run and how much each stores.
// `source` is a stream unless `how`, which may also have SCAN_WIDE, says otherwise.
int __weavec_scanf(const char *file, uint64_t site, unsigned how, void *source, const char *types,
                   const void *format, ...);
int __weavec_vscanf(const char *file, uint64_t site, unsigned how, void *source, const void *format,
                    va_list list);
// Whether the thread's last call with `SCANF_RECORDS` set a target. Positions count from 1.
int __weavec_was_scanned(size_t position);

// A list is about to be started or copied to, so whatever consumed it before no longer counts.
void __weavec_guard_list(const void *list, const char *file, uint64_t site);
void __weavec_guard_list_end(const void *list, const char *file, uint64_t site);

// The table's `guard(NAME, …)` calls `__weavec_guard_NAME`, and `wrapper(NAME, …)` calls `__weavec_call_NAME`
// in place of the function. Each takes a `struct site` and the clause's operands, whose own bytes have been
// guarded.

#endif
