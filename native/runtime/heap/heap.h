// The parts of the allocator, as each sees the others.
#ifndef WEAVEC_HEAP_H
#define WEAVEC_HEAP_H

#include "layout.h"
#include "lock.h"
#include "process.h"

// layout.c

// Reserves the heap's address space and fills the region table. The first call comes before any thread.
void __weavec_reserve_heap(void);
// How far into an area of `size` bytes this process starts, so that addresses differ between runs.
size_t __weavec_random_start(size_t size);

// spans.c: the free small slots that no thread holds.

enum { SHARDS = 16 };

// Takes up to `count` slots, in address order where it can. Returns 0 when memory is exhausted.
size_t __weavec_take_slots(size_t class, size_t shard, uint32_t *slots, size_t count);
void __weavec_return_slots(size_t class, const uint32_t *slots, size_t count);
// Whether the class has ever needed much memory.
bool __weavec_is_busy(size_t class);
// The bytes in the class's empty spans, and giving some back.
size_t __weavec_small_idle(size_t class);
void __weavec_purge_small(size_t class, size_t bytes);
void __weavec_each_span_lock(lock_action *action, size_t shard_count);

// retained.c

// Keeps a freed slot for a long time. Returns the one whose time is over, or 0.
uint32_t __weavec_retain_slot(size_t class, uint32_t slot);
bool __weavec_retains_more(size_t class);

// large.c

// The first `kept` bytes are not zeroed: `realloc` will fill them.
void *__weavec_allocate_large(size_t size, size_t alignment, size_t kept);
// Returns false when `address` is not a live block's start.
bool __weavec_release_large(uintptr_t address);
// Resizes a live block without copying it, or returns null.
void *__weavec_resize_large(uintptr_t address, size_t size);
struct heap_block __weavec_find_large(uintptr_t address);
void __weavec_note_large_pool(uintptr_t address);
size_t __weavec_large_idle(size_t class);
void __weavec_purge_large(size_t class, size_t bytes);
void __weavec_each_large_lock(lock_action *action);

// usage.c: how much freed memory is kept for reuse.

struct heap_usage {
  // The bytes of large blocks, and of spans that are not empty.
  size_t used;
  // The bytes that are free but still resident.
  size_t idle;
};

struct heap_usage __weavec_usage(void);
void __weavec_count_usage(ptrdiff_t used, ptrdiff_t idle);
// Notes that memory which was given back is needed again.
void __weavec_count_refault(size_t bytes);
// Gives back idle memory beyond the budget. The caller holds no lock.
void __weavec_balance_usage(void);
void __weavec_purge_down_to(size_t idle);

// blocks.c

// `realloc` moves a block wherever that is cheap or rare, which kills the old pointers that a program must
// not keep. Only a small step stays in place: a buffer that grows by bytes would otherwise take quadratic
// time.
static inline bool may_resize_in_place(size_t old_size, size_t size) {
  return old_size > TINY_MAX && larger(size, old_size) - smaller(size, old_size) < old_size / 8;
}

struct heap_block __weavec_find_block(uintptr_t address);
void __weavec_note_pool(uintptr_t address);
// `alignment` is a power of two. Returns null when memory is exhausted.
void *__weavec_allocate(size_t size, size_t alignment);
// Returns false when `address` is not a live block's start.
bool __weavec_release_block(uintptr_t address);
// Returns null, and leaves the block alone, when memory is exhausted.
void *__weavec_reallocate(struct heap_block block, size_t size);

#endif
