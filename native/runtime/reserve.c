// Maps the shadow. This runs before relocation is complete, so it calls nothing in libc.
#include "reserve.h"

#include "process.h"
#include "report/message.h"
#include "shadow.h"
#include "system.h"

#include <sys/resource.h>

// The status with which the dynamic loader gives up on a program.
enum { CANNOT_START = 127 };

static bool is_limited(int resource) {
  uint64_t limits[2];
  return system_call(SYS_getrlimit, resource, (long)limits, 0, 0, 0, 0) == 0 && limits[0] != RLIM_INFINITY;
}

static const char *cause_of(long error) {
  if (error == -EEXIST)
    return "something else is mapped there, such as a sanitizer's shadow or over 2 GiB of static data";
  if (error == -EAGAIN)
    return "the process has asked to lock all its memory (mlockall)";
  if (is_limited(RLIMIT_AS))
    return "the address space is limited (ulimit -v)";
  if (is_limited(RLIMIT_DATA))
    return "the data segment is limited (ulimit -d)";
  return "the system refused, as it does under vm.overcommit_memory=2 and under Valgrind";
}

void __weavec_cannot_reserve(const char *what, uintptr_t start, size_t size, long error) {
  struct message message;
  message.length = 0;
  __weavec_say(&message, "weavec: cannot reserve address space for the %s (%p to %p): %s\n", what, start,
               start + size, cause_of(error));
  __weavec_say(&message,
               "  The reservation uses no memory. To do without it, build with -fno-weavec-runtime.\n");
  __weavec_send(&message);
  for (;;)
    system_call(SYS_exit_group, CANNOT_START, 0, 0, 0, 0, 0);
}

static bool is_mapped_by_another_module(void) {
  // Whatever else lies there may be unreadable. The kernel reads the word for a futex wait, and says so.
  const uint32_t half = (uint32_t)WEAVEC_PROCESS_MAGIC;
  const long no_time[2] = {0, 0};
  enum { FUTEX_WAIT_PRIVATE = 128 };
  return system_call(SYS_futex, (long)weavec_process, FUTEX_WAIT_PRIVATE, ~half, (long)no_time, 0, 0) !=
             -EFAULT &&
         weavec_process->magic == WEAVEC_PROCESS_MAGIC;
}

void __weavec_map_shadow(void) {
  static bool mapped;
  if (mapped)
    return;
  mapped = true;
  size_t size = (uintptr_t)shadow_of(WEAVEC_ADDRESS_END) - WEAVEC_REGION_TABLE;
  long error = system_reserve(WEAVEC_REGION_TABLE, size, READ_WRITE);
  if (error && is_mapped_by_another_module())
    return;
  if (error)
    __weavec_cannot_reserve("shadow", WEAVEC_REGION_TABLE, size, error);
  system_mark_sparse(WEAVEC_REGION_TABLE, size);

  uint8_t *null_shadow = shadow_of(0);
  size_t count = granules_in(WEAVEC_NULL_PAGES);
  __asm__ volatile("rep stosb" : "+D"(null_shadow), "+c"(count) : "a"(WEAVEC_SHADOW_DEAD) : "memory");
  weavec_process->magic = WEAVEC_PROCESS_MAGIC;
}

void __weavec_shadow_renew(uintptr_t start, size_t size) {
  uintptr_t shadow = (uintptr_t)shadow_of(start);
  system_replace(shadow, granules_in(size), READ_WRITE, MAP_NORESERVE);
  system_mark_sparse(shadow, granules_in(size));
}
