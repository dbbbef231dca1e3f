// Guards of arguments that hold pointers to further memory.
#include "support.h"

#include <limits.h>

void __weavec_guard_vectors(const struct iovec *vectors, int count, const char *file, uint64_t site) {
  if (count <= 0 || count > IOV_MAX ||
      !guard_bytes(vectors, count * sizeof *vectors, (struct site){file, site & ~WEAVEC_SITE_WRITE}))
    return;
  for (int index = 0; index < count; index++) {
    if (vectors[index].iov_len > 0)
      guard_bytes(vectors[index].iov_base, vectors[index].iov_len, (struct site){file, site});
  }
}

// The kernel may use less of the address and the control data than their lengths say.
void __weavec_guard_message(const struct msghdr *message, const char *file, uint64_t site) {
  if (message->msg_name && message->msg_namelen > 0)
    guard_bytes(message->msg_name, 1, (struct site){file, site});
  if (message->msg_control && message->msg_controllen > 0)
    guard_bytes(message->msg_control, 1, (struct site){file, site});
  __weavec_guard_vectors(message->msg_iov, smaller(message->msg_iovlen, INT_MAX), file, site);
}

void __weavec_guard_strings(char *const *strings, const char *file, uint64_t site) {
  for (; strings && guard_bytes(strings, sizeof *strings, (struct site){file, site}) && *strings; strings++)
    __weavec_guard_string(*strings, file, site);
}
