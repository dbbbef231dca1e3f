// Guards of calls that store as much as there is, up to a capacity. A capacity beyond the buffer is harmless
// while the data fits, so such a call stores into a stand-in, and is stopped only if it went past the
// buffer's room.
#include "support.h"

#include <limits.h>
#include <string.h>

// More than the kernel moves in one call.
#define LARGEST_OUTPUT (4096 * MIB)
// Bytes that text does not contain, placed where the buffer would end.
static const unsigned char TRIPWIRE[16] = {0xf8, 0xc1, 0xfd, 0xc0, 0xf9, 0xfc, 0xf6, 0xfa,
                                           0xf5, 0xfb, 0xf7, 0xc1, 0xfe, 0xc0, 0xf8, 0xfd};

// It fills the page before a stand-in.
struct stand_in {
  size_t mapped, room, have;
};

__attribute__((cold, noinline)) static void *make_stand_in(void *buffer, size_t capacity, size_t room,
                                                           size_t have, bool counted, struct site site) {
  size_t mapped = PAGE + larger(smaller(capacity, LARGEST_OUTPUT), room) + sizeof TRIPWIRE;
  long start = system_map(0, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE);
  if (start < 0) {
    fail_output(buffer, capacity, have, site);
    return buffer;
  }
  *(struct stand_in *)start = (struct stand_in){mapped, room, have};
  char *stand_in = (char *)start + PAGE;
  memcpy(stand_in + room, TRIPWIRE, sizeof TRIPWIRE);
  if (!counted)
    memcpy(stand_in, buffer, room);
  return stand_in;
}

void *__weavec_output_begin(void *buffer, size_t capacity, size_t have, int counted, const char *file,
                            uint64_t site) {
  size_t room = room_for(buffer, smaller(capacity, have));
  if (likely(room == capacity) || !buffer)
    return buffer;
  return make_stand_in(buffer, capacity, room, have, counted, (struct site){file, site});
}

void *__weavec_output_end(void *buffer, void *stand_in, size_t filled, void *result, const char *file,
                          uint64_t site) {
  struct stand_in *header = (struct stand_in *)((char *)stand_in - PAGE);
  size_t room = header->room, needed = filled == WEAVEC_NO_LIMIT ? 0 : filled;
  for (size_t index = 0; index < sizeof TRIPWIRE; index++) {
    if (((unsigned char *)stand_in)[room + index] != TRIPWIRE[index])
      needed = larger(needed, room + index + 1);
  }
  if (needed > room)
    fail_output(buffer, needed, header->have, (struct site){file, site});
  memcpy(buffer, stand_in, smaller(filled, room));
  system_unmap((uintptr_t)header, header->mapped);
  size_t offset = (uintptr_t)result - (uintptr_t)stand_in;
  return offset <= room ? (char *)buffer + offset : result;
}

void __weavec_guard_vectors(const struct iovec *vectors, int count, const char *file, uint64_t site) {
  if (count <= 0 || count > IOV_MAX ||
      !guard_bytes(vectors, count * sizeof *vectors, (struct site){file, site & ~WEAVEC_SITE_WRITE}))
    return;
  for (int index = 0; index < count; index++) {
    if (vectors[index].iov_len > 0)
      guard_bytes(vectors[index].iov_base, vectors[index].iov_len, (struct site){file, site});
  }
}
