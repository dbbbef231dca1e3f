// The rest of glibc's <malloc.h>. In a static program, a call to any of these would otherwise bring in
// glibc's allocator beside ours.
#include "heap.h"
#include "interpose.h"
#include "report/message.h"

#include <malloc.h>
#include <stdio.h>

// The parameters tune an allocator that is not in use.
INTERPOSED int mallopt(int parameter, int value) {
  (void)parameter;
  (void)value;
  return 1;
}

INTERPOSED int malloc_trim(size_t kept) {
  size_t before = __weavec_usage().idle;
  __weavec_purge_down_to(kept);
  return __weavec_usage().idle < before;
}

// Bytes in use are counted in whole spans and pages.
INTERPOSED struct mallinfo2 mallinfo2(void) {
  struct heap_usage usage = __weavec_usage();
  return (struct mallinfo2){.arena = usage.used + usage.idle, .uordblks = usage.used, .fordblks = usage.idle};
}

INTERPOSED struct mallinfo mallinfo(void) {
  struct heap_usage usage = __weavec_usage();
  return (struct mallinfo){.arena = usage.used + usage.idle, .uordblks = usage.used, .fordblks = usage.idle};
}

INTERPOSED void malloc_stats(void) {
  struct heap_usage usage = __weavec_usage();
  struct message message;
  message.length = 0;
  __weavec_say(&message, "system bytes = %u\nin use bytes = %u\n", usage.used + usage.idle, usage.used);
  __weavec_send(&message);
}

INTERPOSED int malloc_info(int options, FILE *stream) {
  if (options != 0)
    return EINVAL;
  struct heap_usage usage = __weavec_usage();
  fprintf(stream, "<malloc version=\"1\">\n<system type=\"current\" size=\"%zu\"/>\n</malloc>\n",
          usage.used + usage.idle);
  return 0;
}
