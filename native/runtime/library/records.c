// Guards of arguments whose contents tell how much the call touches, or lead to further memory.
#include "support.h"

#include <aio.h>
#include <dirent.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>

// `strings` has a bit for each word of the record that is a string or null, and above those eight, a bit for
// each that is an array of strings.
void __weavec_guard_members(struct site site, char *const *words, unsigned strings) {
  for (unsigned index = 0; words && index < 8; index++) {
    if (strings >> index & 1 && words[index])
      guard_string(words[index], site);
    if (strings >> (8 + index) & 1)
      __weavec_guard_strings((char *const *)words[index], site.file, site.word);
  }
}

void __weavec_guard_entries(struct site site, const struct dirent **first, const struct dirent **second) {
  __weavec_guard_compare((*first)->d_name, (*second)->d_name, WEAVEC_NO_LIMIT, SCAN_DIFFERENCE, site.file,
                         site.word);
}

// Programs leave `tm_zone` unset, so it counts only if the format prints it.
void __weavec_guard_zone(struct site site, const void *format, size_t unit, const struct tm *time) {
  bool converting = false;
  for (size_t index = 0; time; index++) {
    wchar_t character = unit == 1 ? ((const char *)format)[index] : ((const wchar_t *)format)[index];
    if (character == 0)
      return;
    if (converting && character == 'Z' && time->tm_zone)
      return guard_string(time->tm_zone, site);
    converting = converting ? character < 128 && strchr("_-^#EO0123456789", character) : character == '%';
  }
}

void __weavec_guard_file_handle(struct site site, const struct file_handle *handle) {
  if (handle && handle->handle_bytes <= MAX_HANDLE_SZ)
    guard_bytes(handle, sizeof *handle + handle->handle_bytes, site);
}

void __weavec_guard_transfer(struct site site, const struct aiocb *request) {
  if (request->aio_buf)
    guard_bytes((const void *)request->aio_buf, request->aio_nbytes, site);
}

void __weavec_guard_transfers(struct site site, const struct aiocb *const *requests, int count) {
  for (int index = 0; index < count; index++) {
    const struct aiocb *request = requests[index];
    if (request && guard_bytes(request, sizeof *request, site) && request->aio_lio_opcode != LIO_NOP)
      __weavec_guard_transfer(site, request);
  }
}

void __weavec_guard_generator(struct site site, const struct random_data *generator) {
  if (generator)
    guard_bytes(generator->state, larger(generator->rand_deg, 1) * sizeof *generator->state, writing(site));
}

// The first word of a saved state tells its type, and that its size.
void __weavec_guard_random_state(struct site site, const int32_t *state) {
  static const unsigned SIZES[] = {8, 32, 64, 128, 256};
  if (state && guard_bytes(state, sizeof *state, site) && *state >= 0)
    guard_bytes(state, SIZES[*state % 5], writing(site));
}

// A traditional salt is two characters, and needs no terminator.
void __weavec_guard_salt(struct site site, const char *salt) {
  if (salt && guard_bytes(salt, 1, site))
    __weavec_guard_scan(salt, *salt == '$' ? WEAVEC_NO_LIMIT : 2, SCAN_TERMINATOR, 0, site.file, site.word);
}

void __weavec_guard_socket_address(struct site site, const struct sockaddr *address, socklen_t size) {
  if (!address || size < sizeof address->sa_family || !guard_bytes(address, sizeof address->sa_family, site))
    return;
  if (address->sa_family == AF_INET && size >= sizeof(struct sockaddr_in))
    guard_bytes(address, offsetof(struct sockaddr_in, sin_zero), site);
  else if (address->sa_family == AF_INET6 && size >= sizeof(struct sockaddr_in6))
    guard_bytes(address, sizeof(struct sockaddr_in6), site);
}

// The predefined floating-point environments are the addresses -1 and -2.
void __weavec_guard_environment(struct site site, const void *environment, size_t size) {
  if ((uintptr_t)environment < -2ul)
    guard_bytes(environment, size, site);
}

void __weavec_guard_extracted(struct site site, const char *vector, size_t size, char **strings) {
  size_t count = 1;
  for (size_t index = 0; index < size; index++)
    count += vector[index] == 0;
  guard_bytes(strings, count * sizeof *strings, writing(site));
}

void __weavec_guard_subject(struct site site, const char *subject, const regmatch_t *range, int flags) {
  if (!(flags & REG_STARTEND))
    guard_string(subject, site);
  else if (guard_bytes(range, sizeof *range, site) && range->rm_so < range->rm_eo)
    guard_bytes(subject + range->rm_so, range->rm_eo - range->rm_so, site);
}
