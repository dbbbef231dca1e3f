// Memory for moved locals. The program has not asked for it, so a signal handler may allocate or fork at any
// point, a filter may forbid every system call, and the child of `_Fork` may find the heap locked for ever.
#ifndef WEAVEC_FRAMES_HOMES_H
#define WEAVEC_FRAMES_HOMES_H

#include "heap/small.h"

// A handler that allocates meanwhile finds no record of the thread, and so leaves its bins alone.
static inline struct thread *hide_thread(void) {
  struct thread *thread = __weavec_thread;
  __weavec_thread = NULL;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  return thread;
}

static inline void show_thread(struct thread *thread) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  __weavec_thread = thread;
}

// Null where that would not be safe.
HIDDEN void *__weavec_allocate_home(size_t size, size_t alignment);
// For a thread that is ending.
HIDDEN void __weavec_return_spare_homes(void);

// Null unless the thread has a tiny slot at hand.
static inline void *try_allocate_tiny_home(size_t size, size_t alignment) {
  void *block = NULL;
  struct thread *thread = hide_thread();
  size_t class = tiny_class_for(size);
  if (likely(thread && size <= TINY_MAX && alignment <= MIN_ALIGNMENT && thread->bins[class].slots))
    block = open_tiny_block(&thread->bins[class], class, size);
  show_thread(thread);
  return block;
}

#endif
