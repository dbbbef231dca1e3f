// Allocating, finding, resizing and releasing a block of any size.
#include "small.h"

struct heap_block __weavec_find_block(uintptr_t address) {
  if (!is_heap_address(address))
    return (struct heap_block){0};
  const struct span *span = span_at(address);
  // The next slot, if there is one nearby, starts the next unit.
  if (span == the_heap->no_span)
    return (struct heap_block){.start = address, .slot_size = UNIT - address % UNIT};
  size_t slot = slot_at(span, address);
  uint16_t state = states_of(span)[slot];
  bool is_large = span->class == LARGE_CLASS, was_used = is_large || state & SLOT_SLACK;
  return (struct heap_block){
      .start = slot_address(span, slot),
      .size = was_used ? span->slot_size - (state & SLOT_SLACK) : 0,
      .slot_size =
          is_large ? unit_address(span->first_unit + span->unit_count) - span->start : span->slot_size,
      .state = state & SLOT_LIVE ? BLOCK_LIVE
               : was_used        ? BLOCK_FREED
                                 : BLOCK_UNUSED,
      .pooled = state & SLOT_LIVE && state & SLOT_POOLED,
      .biased = state & SLOT_BIASED,
  };
}

// Another thread may be freeing the block, or setting another flag.
static void flag_live_block(uintptr_t address, uint16_t flag) {
  uint16_t *state = state_at(address), seen = *state;
  while (seen & SLOT_LIVE &&
         !__atomic_compare_exchange_n(state, &seen, seen | flag, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    ;
}

void __weavec_note_pool(uintptr_t address) {
  weavec_process->has_pools = true;
  flag_live_block(address, SLOT_POOLED);
}

void *__weavec_open_small_block(struct bin *bin, size_t class, size_t size, size_t kept) {
  if (class < TINY_CLASSES)
    return open_tiny_block(bin, class, size);
  size_t slot = take_from_bin(bin), slot_size = slot_size_of(class);
  uintptr_t address = bin->start + slot * slot_size;
  ASSERT(*shadow_of(address) == WEAVEC_SHADOW_DEAD && slot_size - size <= SLOT_SLACK);
  bin->states[slot] = SLOT_LIVE | (slot_size - size);
  shadow_mark_end(address, size);
  if (!bin->is_zeroed) {
    __builtin_memset((char *)address + kept, 0, size - kept);
    // A sweep reads whole slots, and old pointers here would keep their blocks in quarantine.
    __weavec_shadow_fill((uint8_t *)address + size, 0, slot_size - size);
  }
  return (void *)address;
}

static void *allocate_small(size_t class, size_t size, size_t kept) {
  struct thread *thread = __weavec_thread;
  struct bin spare = {0};
  struct bin *bin =
      thread && thread->bins[class].slots ? &thread->bins[class] : __weavec_refill(class, &spare);
  return likely(bin) ? __weavec_open_small_block(bin, class, size, kept) : NULL;
}

// `room` is how much the block should be able to grow in place.
static void *try_allocate(size_t size, size_t alignment, size_t kept, size_t room) {
  if (size <= SMALL_MAX && size + room <= SMALL_MAX && alignment <= PAGE) {
    size_t class = small_class_for(size + smaller(room, SLOT_SLACK / 3));
    while (slot_size_of(class) & (alignment - 1))
      class++;
    if (likely(slot_size_of(class) - size <= SLOT_SLACK))
      return allocate_small(class, size, kept);
  }
  return __weavec_allocate_large(size, alignment, kept, room);
}

static void *allocate(size_t size, size_t alignment, size_t kept, size_t room) {
  void *block = try_allocate(size, alignment, kept, room);
  if (likely(block) || size >= WEAVEC_HEAP_SIZE)
    return block;
  __weavec_sweep_now();
  return try_allocate(size, alignment, kept, 0);
}

void *__weavec_allocate(size_t size, size_t alignment) {
  bool was_inside = enter_allocator();
  void *block = allocate(size, alignment, 0, 0);
  leave_allocator(was_inside);
  return block;
}

static bool release(uintptr_t address) {
  if (!is_heap_address(address))
    return false;
  struct span *span = span_at(address);
  uint16_t *state = live_state_at(span, address);
  if (!state)
    return false;
  if (span->class != LARGE_CLASS) {
    shadow_mark_dead(address, span->slot_size);
    quarantine_slot(state, span->slot_size);
    return true;
  }
  // Of two threads that free it at once, only one may unmap it.
  if (!(__atomic_exchange_n(state, 0, __ATOMIC_ACQ_REL) & SLOT_LIVE))
    return false;
  __weavec_release_large(span);
  return true;
}

bool __weavec_release_block(uintptr_t address) {
  bool was_inside = enter_allocator();
  bool released = release(address);
  leave_allocator(was_inside);
  return released;
}

static bool resize_small(struct heap_block block, size_t size) {
  if (size + SMALL_GAP > block.slot_size || block.slot_size - size > smaller(SLOT_SLACK, size))
    return false;
  uint16_t *state = state_at(block.start);
  *state = (*state & ~SLOT_SLACK) | (block.slot_size - size);
  if (size < block.size)
    shadow_mark_dead(block.start + round_down(size, WEAVEC_GRANULE),
                     block.size - round_down(size, WEAVEC_GRANULE));
  if (!mark_small_growth(block.start, block.size, size))
    shadow_mark_end(block.start, size);
  if (size > block.size)
    __builtin_memset((char *)block.start + block.size, 0, size - block.size);
  return true;
}

static bool is_small_step(size_t old_size, size_t size) {
  return old_size > TINY_MAX && larger(size, old_size) - smaller(size, old_size) < old_size / 8;
}

// `realloc` moves the block, so that the old pointers die. Only from the second small step in a row does it
// stay in place: a buffer that grows by bytes would otherwise take quadratic time.
static void *reallocate(struct heap_block block, size_t size) {
  struct span *span = span_at(block.start);
  bool is_large = span->class == LARGE_CLASS, is_step = is_small_step(block.size, size);
  bool is_stepping = is_step && *state_at(block.start) & SLOT_STEPPING;
  // The copy may go through a guarded `memcpy` of the program's own, and the new block starts with no marks.
  if (unlikely(block.pooled))
    shadow_mark_live(block.start, block.size);
  else if (is_stepping && (is_large ? __weavec_resize_large(span, size) : resize_small(block, size)))
    return (void *)block.start;

  size_t room = is_stepping && size > block.size ? size / 2 : 0;
  void *moved = is_large ? __weavec_move_large(span, size, room) : NULL;
  if (!moved) {
    size_t kept = smaller(size, block.size);
    // Programs count on shrinking to succeed.
    if (!(moved = allocate(size, MIN_ALIGNMENT, kept, room)))
      return size <= block.size ? (void *)block.start : NULL;
    __builtin_memcpy(moved, (void *)block.start, kept);
  }
  if (is_step || span_at((uintptr_t)moved)->slot_size == span->slot_size)
    *state_at((uintptr_t)moved) |= SLOT_STEPPING;
  // A biased pointer is rebased with the others.
  if (block.biased)
    *state_at((uintptr_t)moved) |= SLOT_BIASED;
  release(block.start);
  return moved;
}

void *__weavec_reallocate(struct heap_block block, size_t size) {
  bool was_inside = enter_allocator();
  void *resized = reallocate(block, size);
  leave_allocator(was_inside);
  return resized;
}
