// Blocks of whole pages, in slots of a power of two. The part of a slot that a block leaves costs no memory.
//
//   slot:  | dead lead | block | dead tail | unused |
//
// Medium slots keep their pages and are used again. Huge ones are mapped anew each time, and move without a
// copy.
#ifndef WEAVEC_LARGE_H
#define WEAVEC_LARGE_H

#include "heap.h"

// Slots of up to 4 MiB.
enum { MEDIUM_CLASSES = 7 };

#define LARGE_TAIL (64 * KIB)

struct large_slot {
  size_t size;
  // The bytes from the slot's start that may be resident, in whole pages. The rest is zero.
  size_t dirty;
  struct large_slot *next;
  // The block starts this far into the slot.
  size_t lead;
  uint8_t state;
  bool pooled;
  // The slot's shadow may hold marks.
  bool marked;
  // The program asked for whole pages, so it may have changed their protection.
  bool page_aligned;
};

struct large_queue {
  struct large_slot *first, *last;
  size_t length;
};

static inline void queue_push(struct large_queue *queue, struct large_slot *slot) {
  slot->next = NULL;
  *(queue->length++ ? &queue->last->next : &queue->first) = slot;
  queue->last = slot;
}

static inline void queue_push_first(struct large_queue *queue, struct large_slot *slot) {
  slot->next = queue->first;
  queue->first = slot;
  if (queue->length++ == 0)
    queue->last = slot;
}

static inline struct large_slot *queue_pop(struct large_queue *queue) {
  struct large_slot *slot = queue->first;
  queue->first = slot->next;
  queue->length--;
  return slot;
}

static inline size_t large_slot_size(size_t class) { return 1ul << (LARGE_FIRST_SHIFT + class); }
static inline struct large_slot *large_slots(size_t class) { return metadata_of(SMALL_CLASSES + class); }

// The slot that comes after `used` others, or null when the class has no more.
static inline struct large_slot *unused_slot(size_t class, size_t used) {
  size_t index = __weavec_random_start(1ul << LARGE_AREA_SHIFT) / large_slot_size(class) + used;
  return index < (1ul << LARGE_AREA_SHIFT) / large_slot_size(class) ? large_slots(class) + index : NULL;
}

static inline size_t class_of(const struct large_slot *slot) {
  return (((uintptr_t)slot - METADATA_BASE) >> METADATA_SHIFT) - SMALL_CLASSES;
}

static inline uintptr_t start_of(const struct large_slot *slot) {
  size_t class = class_of(slot);
  return LARGE_BASE + (class << LARGE_AREA_SHIFT) + (slot - large_slots(class)) * large_slot_size(class);
}

// The pages from the slot's start to the block's end.
static inline size_t extent_of(const struct large_slot *slot) {
  return round_up(slot->lead + slot->size, PAGE);
}

// medium.c and huge.c. Taking gives a mapped slot, or null. Giving takes a slot whose block was just freed.

struct large_slot *__weavec_take_medium(size_t class);
void __weavec_give_medium(struct large_slot *slot);
void __weavec_each_medium_lock(lock_action *action);

struct large_slot *__weavec_take_huge(size_t class);
void __weavec_give_huge(struct large_slot *slot);
// Moves a slot's pages to one that was just taken. On failure both are as they were.
bool __weavec_move_huge(struct large_slot *from, struct large_slot *to);
void __weavec_each_huge_lock(lock_action *action);

// How many bytes at the start of a range of pages are resident, looking at no more than 4 MiB.
size_t __weavec_resident_prefix(uintptr_t start, size_t size);

#endif
