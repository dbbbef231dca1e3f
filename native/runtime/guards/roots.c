#include "roots.h"

#include "heap/lookup.h"
#include "shadow.h"
#include "system.h"

#define POOL_RANGES 32
#define BIAS_BITS_SHIFT 16
// No program is linked below this, so an address here is a field of a null pointer.
#define LOWEST_PROGRAM (2 * MIB)

// What every module knows of the objects between which accesses may cross.
struct crossings {
  // One bit for each hash of the end of an object outside the heap: a biased pointer was made from it.
  uint8_t biased[(1 << BIAS_BITS_SHIFT) / 8];
  // A biased pointer that was made from untracked memory lies in an object.
  bool biased_from_untracked;
  uint32_t pool_count;
  struct {
    uintptr_t start, end;
  } pools[POOL_RANGES];
};

#define crossings ((struct crossings *)WEAVEC_CROSSINGS)
_Static_assert(WEAVEC_CROSSINGS + sizeof *crossings <= (uintptr_t)weavec_process,
               "the crossings have no room");

ARCH_NO_VECTORS static inline uint8_t code_at(uintptr_t address) {
  return has_shadow(address) ? *shadow_of(address) : WEAVEC_SHADOW_DEAD;
}

// Follows the codes from a tracked address to its object's end, or until they pass `limit`. It gives 0 if
// they lead into the middle of a huge object.
ARCH_NO_VECTORS static inline uintptr_t walk_towards(uintptr_t address, uintptr_t limit) {
  uintptr_t at = address & -WEAVEC_GRANULE;
  uint8_t code;
  do {
    code = *shadow_of(at);
    if (code == 0)
      return 0;
    at += reach_of_code(code);
  } while (!is_exact_code(code) && at <= limit);
  return at;
}

// The end of the object that `address` is in or has just left, or else 0.
ARCH_NO_VECTORS static inline uintptr_t end_of_object(uintptr_t address) {
  if (is_heap_address(address)) {
    struct live_block block = live_block_at(address);
    return block.size && address - block.start <= block.size ? block.start + block.size : 0;
  }
  if (code_at(address) == WEAVEC_SHADOW_DEAD && code_at(--address) == WEAVEC_SHADOW_DEAD)
    return 0;
  return walk_towards(address, UINTPTR_MAX);
}

ARCH_NO_VECTORS static inline size_t bias_bit_of(uintptr_t end) {
  return end * GOLDEN_RATIO >> (64 - BIAS_BITS_SHIFT);
}

ARCH_NO_VECTORS static inline bool is_biased(uintptr_t end) {
  if (is_heap_address(end))
    return *state_at(end - 1) & SLOT_BIASED;
  return __atomic_load_n(&crossings->biased[bias_bit_of(end) / 8], __ATOMIC_RELAXED) >> bias_bit_of(end) % 8 &
         1;
}

ARCH_NO_VECTORS static inline bool is_in_pool(uintptr_t address) {
  for (uint32_t index = 0; index < crossings->pool_count; index++)
    if (address >= crossings->pools[index].start && address < crossings->pools[index].end)
      return true;
  return false;
}

// Only the start and the last stretch of a huge object have codes, so its end cannot tell where it starts.
ARCH_NO_VECTORS static inline bool is_huge(uintptr_t end) {
  uintptr_t deep = (end & -WEAVEC_GRANULE) - WEAVEC_DEEP_BYTES;
  return code_at(deep) == SHADOW_CODE(WEAVEC_DEEP_BYTES) && code_at(deep - WEAVEC_GRANULE) == 0;
}

// `address` is not in the object that ends at `end`, where the root points.
ARCH_NO_VECTORS ARCH_KEEPS_REGISTERS __attribute__((noinline)) static bool
may_cross(uintptr_t root, uintptr_t end, uintptr_t address) {
  if (code_at(address) == WEAVEC_SHADOW_DEAD || is_in_pool(address))
    return true;
  // One past the end of an object may also be one element before the next.
  if (root >= end && address > root && code_at(root + WEAVEC_GRANULE) != WEAVEC_SHADOW_DEAD &&
      end_of_object(root + WEAVEC_GRANULE) > address)
    return true;
  uintptr_t other = end_of_object(address);
  if (other)
    return is_biased(other);
  return crossings->biased_from_untracked || (!is_heap_address(root) && address < root && is_huge(end));
}

// The root's slot holds no live byte. A program may add to a freed pointer the distance to the block's
// successor, which has another size or comes from `realloc`.
ARCH_NO_VECTORS ARCH_KEEPS_REGISTERS __attribute__((noinline)) static bool
may_leave_empty_slot(uintptr_t root, uintptr_t address) {
  const struct span *span = span_at(root);
  size_t slot = slot_at(span, root);
  uint16_t state = states_of(span)[slot];
  uintptr_t end = slot_address(span, slot + 1) - (state & SLOT_SLACK);
  if (!(state & (SLOT_LIVE | SLOT_WAITING)) || root > end)
    return true;
  bool may_be_successor = !is_heap_address(address) || span_at(address)->slot_size != span->slot_size ||
                          *state_at(address) & SLOT_STEPPING;
  return (may_be_successor && !(state & SLOT_LIVE)) || may_cross(root, end, address);
}

ARCH_NO_VECTORS ARCH_KEEPS_REGISTERS bool __weavec_stays_in_object(uintptr_t root, uintptr_t address) {
  if (likely(is_heap_address(root))) {
    struct live_block block = live_block_at(root);
    if (likely(address - block.start <= block.size))
      return true;
    if (block.size == 0)
      return may_leave_empty_slot(root, address);
    if (root - block.start > block.size)
      return true;
    return may_cross(root, block.start + block.size, address);
  }
  if (root == 0)
    return address < WEAVEC_NULL_PAGES || address >= LOWEST_PROGRAM;
  uint8_t code = code_at(root);
  if (code == 0)
    return true;
  // Nearly always the walk from the lower of the two reaches the other.
  uintptr_t low = root < address ? root : address, high = root + address - low;
  if (code_at(low) != WEAVEC_SHADOW_DEAD && walk_towards(low, high) >= high)
    return true;
  uintptr_t end = end_of_object(root);
  return end < root || end == 0 || is_in_pool(root) || may_cross(root, end, address);
}

ARCH_NO_VECTORS ARCH_KEEPS_REGISTERS void __weavec_record_bias(uintptr_t pointer, uintptr_t origin) {
  uintptr_t end = end_of_object(origin);
  if (!end) {
    if (code_at(origin) == 0 && !is_heap_address(origin) &&
        (is_heap_address(pointer) || end_of_object(pointer)))
      crossings->biased_from_untracked = true;
  } else if (end_of_object(pointer) != end && !is_biased(end)) {
    if (is_heap_address(end))
      __atomic_fetch_or(state_at(end - 1), SLOT_BIASED, __ATOMIC_RELAXED);
    else
      __atomic_fetch_or(&crossings->biased[bias_bit_of(end) / 8], 1 << bias_bit_of(end) % 8,
                        __ATOMIC_RELAXED);
  }
}

// For a loop to compare its indexes with. It never fails, since the loop may never use the pointer.
ARCH_NO_VECTORS ARCH_KEEPS_REGISTERS size_t __weavec_room_at(uintptr_t root) {
  uint8_t code = code_at(root);
  uintptr_t end = (root & -WEAVEC_GRANULE) + WEAVEC_SHADOW_DEAD - code;
  if (!is_exact_code(code)) {
    if (is_heap_address(root) && !weavec_process->has_pools) {
      struct live_block block = live_block_at(root);
      end = root >= block.start ? block.start + block.size : 0;
    } else {
      end = walk_towards(root, UINTPTR_MAX);
    }
  }
  return end > root ? end - root : 0;
}

// Ranges only grow, so a race can at worst make one cover more.
void __weavec_note_pool_range(uintptr_t start, uintptr_t end) {
  uint32_t count = crossings->pool_count, nearest = 0;
  size_t least = SIZE_MAX;
  for (uint32_t index = 0; index < count; index++) {
    uintptr_t low = crossings->pools[index].start, high = crossings->pools[index].end;
    size_t growth = low - smaller(low, start) + larger(high, end) - high;
    if (growth < least)
      least = growth, nearest = index;
  }
  if (least == 0)
    return;
  if (least > end - start + PAGE && count < POOL_RANGES &&
      __atomic_compare_exchange_n(&crossings->pool_count, &count, count + 1, false, __ATOMIC_RELAXED,
                                  __ATOMIC_RELAXED))
    nearest = count;
  uintptr_t *low = &crossings->pools[nearest].start, *high = &crossings->pools[nearest].end;
  for (uintptr_t seen = *low;
       (seen == 0 || seen > start) &&
       !__atomic_compare_exchange_n(low, &seen, start, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED);) {
  }
  __atomic_fetch_max(high, end, __ATOMIC_RELAXED);
}
