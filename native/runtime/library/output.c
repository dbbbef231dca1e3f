// Guards of calls that store as much as there is, up to a capacity. A capacity beyond the buffer is harmless
// while the data fits, so such a call stores into a stand-in, and is stopped only if it went past the
// buffer's room.
#include "process.h"
#include "support.h"

#include <limits.h>
#include <netinet/in.h>
#include <string.h>

// More than the kernel moves in one call.
#define LARGEST_OUTPUT (4096 * MIB)
// Bytes that text does not contain, placed where the buffer would end.
static const unsigned char TRIPWIRE[16] = {0xf8, 0xc1, 0xfd, 0xc0, 0xf9, 0xfc, 0xf6, 0xfa,
                                           0xf5, 0xfb, 0xf7, 0xc1, 0xfe, 0xc0, 0xf8, 0xfd};

// It fills the page before a stand-in.
struct stand_in {
  size_t mapped, room, have;
  // What it started as, unless the bytes stored are counted. This follows it.
  const char *before;
};

void *__weavec_begin_output(void *buffer, size_t capacity, size_t have, int counted, const char *file,
                            uint64_t site) {
  // Such a capacity stands for none, and is not worth following through untracked memory.
  if (capacity >= INT_MAX && !is_heap_address((uintptr_t)buffer))
    capacity = WEAVEC_NO_LIMIT;
  size_t room = room_for(buffer, smaller(capacity, have));
  if (likely(room == capacity || room >= LARGEST_OUTPUT) || !buffer)
    return buffer;
  size_t size = smaller(capacity, LARGEST_OUTPUT) + sizeof TRIPWIRE, mapped = PAGE + size + room;
  char *start = map_scratch(mapped);
  if (!start) {
    __weavec_bad_access(buffer, capacity, file, site | WEAVEC_SITE_WRITE);
    return buffer;
  }
  char *stand_in = start + PAGE, *before = counted ? NULL : memcpy(stand_in + size, buffer, room);
  *(struct stand_in *)start = (struct stand_in){mapped, room, have, before};
  memcpy(stand_in + room, TRIPWIRE, sizeof TRIPWIRE);
  return counted ? stand_in : memcpy(stand_in, before, room);
}

// With MSG_TRUNC, TCP discards its data. Other sockets store what fits.
size_t __weavec_kept_bytes(int socket, int flags, size_t counted) {
  if (likely((flags & (MSG_TRUNC | MSG_ERRQUEUE)) != MSG_TRUNC))
    return counted;
  int type = 0, domain = 0;
  socklen_t size = sizeof(int);
  system_call(SYS_getsockopt, socket, SOL_SOCKET, SO_TYPE, (long)&type, (long)&size, 0);
  system_call(SYS_getsockopt, socket, SOL_SOCKET, SO_DOMAIN, (long)&domain, (long)&size, 0);
  return type == SOCK_STREAM && (domain == AF_INET || domain == AF_INET6) ? 0 : counted;
}

uint64_t __weavec_end_output(void *buffer, void *stand_in, size_t filled, uint64_t result, int is_pointer,
                             const char *file, uint64_t site) {
  if (likely(stand_in == buffer))
    return result;
  struct stand_in *header = (struct stand_in *)((char *)stand_in - PAGE);
  size_t room = header->room, needed = filled == WEAVEC_NO_LIMIT ? 0 : filled;
  // Binary data may match the tripwire, so what the result tells counts too.
  size_t offset = result - (uintptr_t)stand_in;
  if (is_pointer && offset < header->mapped - PAGE - room)
    needed = larger(needed, offset);
  for (size_t index = 0; index < sizeof TRIPWIRE; index++) {
    if (((unsigned char *)stand_in)[room + index] != TRIPWIRE[index])
      needed = larger(needed, room + index + 1);
  }
  if (needed > header->have)
    fail_check(writing((struct site){file, site}), WEAVEC_LEN, needed, header->have);
  else if (needed > room)
    __weavec_bad_access(buffer, needed, file, site | WEAVEC_SITE_WRITE);
  if (header->before)
    copy_changes(buffer, header->before, stand_in, room);
  else
    memcpy(buffer, stand_in, smaller(filled, room));
  system_unmap((uintptr_t)header, header->mapped);
  return is_pointer && offset <= room ? (uintptr_t)buffer + offset : result;
}
