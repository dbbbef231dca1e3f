#include "shadow.h"

#include "process.h"
#include "system.h"

// From this much shadow on, a system call is cheaper than writing zeroes, and takes no memory.
#define DISCARD_FROM (256 * KIB)
// No mapping is this long: such a limit stands for "however many there are".
#define ENDLESS (1ul << 40)
#define ENDLESS_SEARCH (16 * MIB)

void __weavec_shadow_clear(uintptr_t start, size_t size) {
  uintptr_t first = (uintptr_t)shadow_of(start);
  uintptr_t end = first + granules_in(start % WEAVEC_GRANULE + size);
  if (end - first >= DISCARD_FROM) {
    uintptr_t pages = round_up(first, PAGE);
    __builtin_memset((void *)first, 0, pages - first);
    first = round_down(end, PAGE);
    system_discard(pages, first - pages);
  }
  __builtin_memset((void *)first, 0, end - first);
}

static void clear_marked(uint8_t *first, uint8_t *end) {
  uint8_t marks = 0;
  for (uint8_t *shadow = first; shadow < end; shadow++)
    marks |= *shadow;
  if (marks)
    __builtin_memset(first, 0, end - first);
}

void __weavec_shadow_forget(uintptr_t start, size_t size) {
  uint8_t *first = shadow_of(start);
  uint8_t *end = first + granules_in(start % WEAVEC_GRANULE + size);
  uintptr_t pages = round_up((uintptr_t)first, PAGE);
  uintptr_t pages_end = round_down((uintptr_t)end, PAGE);
  if (pages < pages_end) {
    clear_marked(first, (uint8_t *)pages);
    system_discard(pages, pages_end - pages);
    first = (uint8_t *)pages_end;
  }
  clear_marked(first, end);
}

// The first byte from `address` on that is not live, or else something no less than `end`.
static uintptr_t end_of_live_bytes(uintptr_t address, uintptr_t end) {
  typedef uint64_t __attribute__((may_alias, aligned(1))) shadow_word;
  uintptr_t granule = round_down(address, WEAVEC_GRANULE);
  // The middle of a long range goes by four words at a time, with no step that waits for a load.
  for (size_t step = 4 * sizeof(shadow_word) * WEAVEC_GRANULE; granule + step <= end; granule += step) {
    const shadow_word *words = (const shadow_word *)shadow_of(granule);
    if (words[0] | words[1] | words[2] | words[3])
      break;
  }
  while (granule < end) {
    const uint8_t *shadow = shadow_of(granule);
    if (*shadow == 0) {
      uint64_t word = *(const shadow_word *)shadow;
      granule += WEAVEC_GRANULE * (word ? __builtin_ctzl(word) / 8 : sizeof word);
      continue;
    }
    size_t left = WEAVEC_SHADOW_DEAD - *shadow;
    if (left < WEAVEC_GRANULE)
      return larger(granule + left, address);
    // The last granule has the final say, since a pool may have extended the object.
    granule += round_down(left, WEAVEC_GRANULE);
  }
  return granule;
}

size_t __weavec_bytes_left(const void *pointer, size_t limit) {
  uintptr_t address = (uintptr_t)pointer;
  if (unlikely(address >= WEAVEC_ADDRESS_END - PAGE))
    return 0;
  size_t search = limit < ENDLESS ? limit : ENDLESS_SEARCH;
  if (*shadow_of(address) == 0) {
    if (limit <= WEAVEC_GRANULE - address % WEAVEC_GRANULE)
      return limit;
    if (is_heap_address(address)) {
      struct heap_block block = weavec_process->find_block(address);
      size_t offset = address - block.start;
      if (block.state != BLOCK_LIVE || offset >= block.size)
        return 0;
      search = limit = smaller(limit, block.size - offset);
      if (!block.pooled)
        return limit;
    }
  }
  search = smaller(search, WEAVEC_ADDRESS_END - PAGE - address);
  size_t left = end_of_live_bytes(address, address + search) - address;
  return left < search ? left : limit;
}
