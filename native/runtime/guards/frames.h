// The shadow of the stack. Only a thread's own stack has any, and only where a frame is active.
#ifndef WEAVEC_FRAMES_H
#define WEAVEC_FRAMES_H

#include "process.h"

static inline struct stack_bounds own_stack(void) {
  return weavec_process->thread_stack ? weavec_process->thread_stack() : (struct stack_bounds){0, 0};
}

static inline bool is_within(struct stack_bounds stack, uintptr_t address) {
  return address - stack.low < stack.high - stack.low;
}

// Whether a dead address more likely lies in a local whose scope has ended than in a gap.
bool __weavec_is_out_of_scope(uintptr_t address);

// Stops tracking the frames above the caller's, which may never return.
void __weavec_forget_callers(void);

#endif
