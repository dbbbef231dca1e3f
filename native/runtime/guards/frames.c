// What functions with tracked locals call.
#include "frames.h"

#include "shadow.h"
#include "system.h"

#include <unwind.h>

// An array whose scope has ended keeps its place only up to this size, and in this top share of the stack.
#define LARGEST_KEPT (16 * KIB)
#define KEEPING_SHARE 16

static bool is_tracked(uintptr_t address) {
  return ~address < *(const uintptr_t *)WEAVEC_MAIN_STACK_WORD || is_within(stack_near(address), address);
}

uint64_t __weavec_frame_mask(uintptr_t position) {
  return is_within(stack_near(position), position) ? ~0ul : 0;
}

void __weavec_track_dynamic(uintptr_t start, size_t size) {
  // A negative length has moved the stack pointer the wrong way, or far away.
  if (!is_tracked(start) || start + size < start)
    return;
  shadow_mark_dead(start - WEAVEC_DYNAMIC_GAP, WEAVEC_DYNAMIC_GAP);
  shadow_mark_live(start, size);
  shadow_mark_dead(round_up(start + size, WEAVEC_GRANULE), WEAVEC_DYNAMIC_GAP);
}

void __weavec_forget_dynamic(uintptr_t low, uintptr_t high) {
  if (low < high && is_tracked(high))
    shadow_mark_untracked(low, high - low);
}

// Returns where to leave the stack pointer. While it stays at `low`, no newer frame covers the dead arrays.
uintptr_t __weavec_end_dynamic(uintptr_t low, uintptr_t high) {
  struct stack_bounds stack = stack_near(low);
  if (is_within(stack, low) && high - low <= LARGEST_KEPT &&
      stack.high - low < (stack.high - stack.low) / KEEPING_SHARE) {
    shadow_mark_dead(low, high - low);
    return low;
  }
  __weavec_forget_dynamic(low, high);
  return high;
}

void __weavec_forget_callers(void) {
  uintptr_t here = CALLERS_END;
  struct stack_bounds stack = stack_near(here);
  if (is_within(stack, here))
    shadow_mark_untracked(here, stack.high - here);
}

void __weavec_forget_callees(bool jumped) {
  uintptr_t here = CALLERS_END;
  struct stack_bounds stack = stack_near(here);
  if (jumped && is_within(stack, here))
    shadow_mark_untracked(stack.low, here - stack.low);
}

// Where the unwinding will stop is not known, so the frames that survive it are forgotten too.
_Unwind_Reason_Code __weavec_personality(int version, _Unwind_Action actions, uint64_t exception_class,
                                         struct _Unwind_Exception *exception,
                                         struct _Unwind_Context *context) {
  if (actions & _UA_CLEANUP_PHASE) {
    struct stack_bounds stack = stack_near(CALLERS_END);
    // Cancellation may unwind from a signal stack.
    if (is_within(stack, CALLERS_END))
      __weavec_forget_callers();
    else
      shadow_mark_untracked(stack.low, stack.high - stack.low);
  }
  return _URC_CONTINUE_UNWIND;
}

size_t __weavec_count_marks_to_keep(void) {
  return weavec_process->frames ? weavec_process->frames->count_marks_to_keep() : 0;
}

void __weavec_leave_context(const ucontext_t *next, struct suspension *suspension, uint8_t *marks,
                            size_t count) {
  if (suspension)
    *suspension = (struct suspension){.marks = marks, .mark_count = count};
  if (weavec_process->frames)
    weavec_process->frames->leave_context(next, suspension);
}

void __weavec_resume_context(struct suspension *suspension) {
  if (weavec_process->frames)
    weavec_process->frames->resume_context(suspension);
}

void *__weavec_enter_local(void *slot, size_t size, size_t alignment, bool always, void *kept) {
  if (kept == slot || !weavec_process->frames)
    return slot;
  // The callee takes this call's return address for the local's name.
  __attribute__((musttail)) return weavec_process->frames->enter_local(slot, size, alignment, always, kept);
}

void __weavec_leave_local(void *slot, void *home, bool keeps_home) {
  if (home && home != slot)
    weavec_process->frames->leave_local(slot, home, keeps_home);
}

void __weavec_guard_frame(const void *pointer, const char *file, uint64_t site) {
  uintptr_t address = (uintptr_t)pointer;
  struct stack_bounds stack = stack_near(CALLERS_END);
  if (is_within(stack, CALLERS_END) && is_within(stack, address) && address < CALLERS_END)
    __weavec_bad_access(pointer, 1, file, site);
}

static bool is_dead(uintptr_t address) { return *shadow_of(address) == WEAVEC_SHADOW_DEAD; }

// The size that the shadow gives for an object that starts here, which is capped.
static size_t size_at(uintptr_t start) { return WEAVEC_SHADOW_DEAD - *shadow_of(start); }

bool __weavec_is_out_of_scope(uintptr_t address) {
  if (!is_within(stack_near(address), address) || !is_dead(address))
    return false;
  uintptr_t first = round_down(address, WEAVEC_GRANULE), end = first;
  while (is_dead(first - WEAVEC_GRANULE))
    first -= WEAVEC_GRANULE;
  while (is_dead(end))
    end += WEAVEC_GRANULE;
  uintptr_t previous = first;
  while (*shadow_of(previous - WEAVEC_GRANULE) && !is_dead(previous - WEAVEC_GRANULE))
    previous -= WEAVEC_GRANULE;
  if (previous != first)
    return address - first >= gap_after(size_at(previous)) && end - address > WEAVEC_DYNAMIC_GAP / 2 &&
           end - first > WEAVEC_DYNAMIC_GAP;
  return end - first > WEAVEC_DYNAMIC_GAP && end - first != gap_after(size_at(end));
}
