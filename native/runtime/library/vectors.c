// Input and output through arrays of buffers. All that is sent has to be there. A buffer for input may be
// shorter than its length says while the data fits, so such a one gets a stand-in, as in output.c.
#include "support.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

void __weavec_guard_vectors(struct site site, const struct iovec *vectors, int count) {
  if (count <= 0 || count > IOV_MAX || !guard_bytes(vectors, count * sizeof *vectors, site))
    return;
  for (int index = 0; index < count; index++)
    guard_bytes(vectors[index].iov_base, vectors[index].iov_len, site);
}

// The kernel cuts a longer address short, and refuses more vectors.
static size_t name_size(const struct msghdr *message) {
  return message->msg_name ? smaller(message->msg_namelen, sizeof(struct sockaddr_storage)) : 0;
}
static size_t vector_count(size_t count) { return count > IOV_MAX ? 0 : count; }
static size_t control_size(const struct msghdr *message) {
  return message->msg_control ? message->msg_controllen : 0;
}

void __weavec_guard_message(struct site site, const struct msghdr *message) {
  guard_bytes(message->msg_name, name_size(message), site);
  guard_bytes(message->msg_control, control_size(message), site);
  __weavec_guard_vectors(site, message->msg_iov, vector_count(message->msg_iovlen));
}

void __weavec_guard_messages(struct site site, const struct mmsghdr *messages, unsigned count) {
  for (size_t index = 0; index < smaller(count, IOV_MAX); index++)
    __weavec_guard_message(site, &messages[index].msg_hdr);
}

static bool vectors_fit(const struct iovec *vectors, size_t count) {
  for (size_t index = 0; index < count; index++) {
    if (!fits(vectors[index].iov_base, vectors[index].iov_len))
      return false;
  }
  return true;
}

// Returns the array to pass. A copy of the original follows it, since the input may overwrite that.
static struct iovec *begin_input(struct site site, const struct iovec *vectors, size_t count) {
  if (likely(vectors_fit(vectors, count)))
    return (struct iovec *)vectors;
  struct iovec *used = map_scratch(2 * count * sizeof *used);
  if (!used) {
    __weavec_guard_vectors(writing(site), vectors, count);
    return (struct iovec *)vectors;
  }
  for (size_t index = 0; index < count; index++) {
    size_t size = vectors[index].iov_len;
    used[count + index] = vectors[index];
    used[index] = (struct iovec){begin_output(vectors[index].iov_base, size, true, site), size};
  }
  return used;
}

static ssize_t end_input(struct site site, const struct iovec *vectors, struct iovec *used, size_t count,
                         ssize_t received) {
  if (likely(used == vectors))
    return received;
  size_t left = received < 0 ? 0 : received;
  for (size_t index = 0; index < count; index++) {
    size_t filled = smaller(left, used[index].iov_len);
    end_output(used[count + index].iov_base, used[index].iov_base, filled, site);
    left -= filled;
  }
  system_unmap((uintptr_t)used, 2 * count * sizeof *used);
  return received;
}

// `call` takes `used` for `vectors`.
#define INPUT(call)                                                                                          \
  struct iovec *used = begin_input(site, vectors, vector_count(count));                                      \
  return end_input(site, vectors, used, count, call)

ssize_t __weavec_call_readv(struct site site, int from, const struct iovec *vectors, int count) {
  INPUT(readv(from, used, count));
}

ssize_t __weavec_call_preadv(struct site site, int from, const struct iovec *vectors, int count, off_t at) {
  INPUT(preadv(from, used, count, at));
}

ssize_t __weavec_call_preadv2(struct site site, int from, const struct iovec *vectors, int count, off_t at,
                              int flags) {
  INPUT(preadv2(from, used, count, at, flags));
}

ssize_t __weavec_call_process_vm_readv(struct site site, pid_t from, const struct iovec *vectors,
                                       size_t count, const struct iovec *remote, size_t remote_count,
                                       size_t flags) {
  INPUT(process_vm_readv(from, used, count, remote, remote_count, flags));
}

static bool has_vectors(const struct msghdr *message) {
  return fits(message->msg_iov, vector_count(message->msg_iovlen) * sizeof(struct iovec));
}

static bool message_fits(const struct msghdr *message) {
  return fits(message->msg_name, name_size(message)) && fits(message->msg_control, control_size(message)) &&
         vectors_fit(message->msg_iov, vector_count(message->msg_iovlen));
}

// The kernel stores a name and control data after the data, so they need stand-ins if that has one. A
// capacity beyond the known bound always gets one.
static void *begin_trailer(struct site site, void *buffer, size_t size, bool counted, bool forced) {
  if (!forced || size == 0 || !fits(buffer, size))
    return begin_output(buffer, size, counted, site);
  return __weavec_begin_output(buffer, size + 1, size, counted, site.file, site.word);
}

// Returns the header to pass.
static struct msghdr begin_message(struct site site, struct msghdr message) {
  bool forced = !vectors_fit(message.msg_iov, vector_count(message.msg_iovlen));
  message.msg_name = begin_trailer(site, message.msg_name, name_size(&message), true, forced);
  message.msg_control = begin_trailer(site, message.msg_control, control_size(&message), false, forced);
  message.msg_iov = begin_input(site, message.msg_iov, vector_count(message.msg_iovlen));
  return message;
}

// `received` is negative if the message did not arrive.
static void end_message(struct site site, struct msghdr *message, const struct msghdr *used, int from,
                        int flags, ssize_t received) {
  // In the kernel's order, since the buffers may overlap each other or the header.
  struct msghdr given = *message;
  end_input(site, given.msg_iov, used->msg_iov, given.msg_iovlen, __weavec_kept_bytes(from, flags, received));
  end_output(given.msg_control, used->msg_control, WEAVEC_NO_LIMIT, site);
  end_output(given.msg_name, used->msg_name, received < 0 ? 0 : smaller(name_size(&given), used->msg_namelen),
             site);
  message->msg_namelen = used->msg_namelen;
  message->msg_controllen = used->msg_controllen;
  message->msg_flags = used->msg_flags;
}

ssize_t __weavec_call_recvmsg(struct site site, int from, struct msghdr *message, int flags) {
  if (!guard_bytes(message->msg_iov, vector_count(message->msg_iovlen) * sizeof(struct iovec), site) ||
      likely(message_fits(message)))
    return recvmsg(from, message, flags);
  struct msghdr used = begin_message(site, *message);
  ssize_t received = recvmsg(from, &used, flags);
  end_message(site, message, &used, from, flags, received);
  return received;
}

static int receive_diverted(struct site site, int from, struct mmsghdr *messages, size_t count, int flags,
                            struct timespec *timeout) {
  struct mmsghdr *used = map_scratch(count * sizeof *used);
  if (!used) {
    __weavec_guard_messages(writing(site), messages, count);
    return recvmmsg(from, messages, count, flags, timeout);
  }
  for (size_t index = 0; index < count; index++)
    used[index] = (struct mmsghdr){begin_message(site, messages[index].msg_hdr), messages[index].msg_len};
  int received = recvmmsg(from, used, count, flags, timeout);
  for (int index = 0; index < (int)count; index++) {
    end_message(site, &messages[index].msg_hdr, &used[index].msg_hdr, from, flags,
                index < received ? (ssize_t)used[index].msg_len : -1);
    messages[index].msg_len = used[index].msg_len;
  }
  system_unmap((uintptr_t)used, count * sizeof *used);
  return received;
}

// A message's buffers are its vectors, then its name and its control data.
static size_t buffer_count(const struct msghdr *message) { return vector_count(message->msg_iovlen) + 2; }
static struct iovec buffer_of(const struct msghdr *message, size_t index) {
  size_t vectors = vector_count(message->msg_iovlen);
  if (index < vectors)
    return message->msg_iov[index];
  return index == vectors ? (struct iovec){message->msg_name, name_size(message)}
                          : (struct iovec){message->msg_control, control_size(message)};
}

static bool reaches(const struct msghdr *message, uintptr_t start, size_t size) {
  for (size_t index = 0; index < buffer_count(message); index++) {
    struct iovec buffer = buffer_of(message, index);
    uintptr_t base = (uintptr_t)buffer.iov_base;
    if (base <= start ? start - base < buffer.iov_len : base - start < size)
      return true;
  }
  return false;
}

// Whether a later message may store into a buffer that gets a stand-in, which is copied after the call.
static bool shares_short_buffer(const struct mmsghdr *messages, size_t count) {
  for (size_t first = 0; first < count; first++) {
    for (size_t index = 0; index < buffer_count(&messages[first].msg_hdr); index++) {
      struct iovec buffer = buffer_of(&messages[first].msg_hdr, index);
      size_t room = room_for(buffer.iov_base, buffer.iov_len);
      for (size_t later = first + 1; room < buffer.iov_len && later < count; later++)
        if (reaches(&messages[later].msg_hdr, (uintptr_t)buffer.iov_base, room))
          return true;
    }
  }
  return false;
}

// Ends where one call would. The kernel leaves the time that remains in `timeout`.
static int receive_singly(struct site site, int from, struct mmsghdr *messages, size_t count, int flags,
                          struct timespec *timeout) {
  int saved = errno, received = 0;
  while ((size_t)received < count &&
         receive_diverted(site, from, &messages[received], 1, flags, timeout) > 0) {
    bool is_urgent = messages[received++].msg_hdr.msg_flags & MSG_OOB;
    if (is_urgent || (timeout && timeout->tv_sec == 0 && timeout->tv_nsec == 0))
      break;
    if (flags & MSG_WAITFORONE)
      flags |= MSG_DONTWAIT;
  }
  if (received == 0)
    return -1;
  errno = saved;
  return received;
}

// The kernel looks at a header once it has filled the one before, so the call is limited to the sound ones.
int __weavec_call_recvmmsg(struct site site, int from, struct mmsghdr *messages, unsigned count, int flags,
                           struct timespec *timeout) {
  size_t sound = 0;
  bool all_fit = true;
  for (; sound < count && fits(&messages[sound], sizeof *messages) && has_vectors(&messages[sound].msg_hdr);
       sound++)
    all_fit = all_fit && message_fits(&messages[sound].msg_hdr);
  int received = likely(all_fit) ? recvmmsg(from, messages, sound, flags, timeout)
                 : shares_short_buffer(messages, sound)
                     ? receive_singly(site, from, messages, sound, flags, timeout)
                     : receive_diverted(site, from, messages, sound, flags, timeout);
  if (sound < count && received == (int)sound && guard_bytes(messages, (sound + 1) * sizeof *messages, site))
    __weavec_guard_message(site, &messages[sound].msg_hdr);
  return received;
}
