// Keeps locals in heap blocks while they are in scope. Wherever that is not safe, a local stays in its slot.
#include "access.h"
#include "frames_homes.h"
#include "heap/residency.h"
#include "stacks.h"

#include <signal.h>

// A frame that seems to have been jumped over may be a coroutine's, carved out of the thread's own stack. So
// its locals stay live until this many more have been abandoned.
#define ABANDONED_KEPT 1024
#define FIRST_CAPACITY 16
// Every `free` looks at this many.
#define RECENT 4

struct moved_local {
  uintptr_t slot;
  // Where it was moved. Locals that keep their homes between rounds of a loop may share a slot.
  void *site;
  void *home;
};

static __thread __attribute__((tls_model("initial-exec"))) struct {
  // From the highest slot to the lowest. No hook sees every jump, so this is how abandoned ones are found.
  struct moved_local *locals;
  size_t count;
  size_t capacity;
  void **abandoned;
  size_t abandoned_count;
  // A signal handler must leave all this alone.
  bool busy;
} moved;

static void set_busy(bool busy) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  moved.busy = busy;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

__attribute__((always_inline)) static inline void release_home(void *block) {
  if (unlikely(!try_release_tiny((uintptr_t)block, LOCAL_VARIABLE)) &&
      !__weavec_release_block((uintptr_t)block))
    __weavec_bad_release((uintptr_t)block, NULL, 0);
}

__attribute__((noinline)) static void release(void *block) {
  if (block)
    release_home(block);
}

static bool is_recent_local(uintptr_t address) {
  for (size_t index = moved.count - smaller(moved.count, RECENT); index < moved.count; index++)
    if ((uintptr_t)moved.locals[index].home == address)
      return true;
  return false;
}

__attribute__((noinline)) static void abandon(void *home) {
  if (!moved.abandoned &&
      !(moved.abandoned = __weavec_allocate_home(ABANDONED_KEPT * sizeof home, MIN_ALIGNMENT)))
    return;
  void **oldest = &moved.abandoned[moved.abandoned_count++ % ABANDONED_KEPT];
  release(*oldest);
  *oldest = home;
}

static bool has_local_below(uintptr_t position) {
  return moved.count > 0 && moved.locals[moved.count - 1].slot < position;
}

// Returns false on a signal stack that is an array in an outer frame: the frames below that are still alive.
__attribute__((noinline)) static bool abandon_below(uintptr_t position) {
  stack_t signal_stack = {0};
  if (__weavec_is_confined())
    return false;
  system_call(SYS_sigaltstack, 0, (long)&signal_stack, 0, 0, 0, 0);
  if (signal_stack.ss_flags & SS_ONSTACK)
    return false;
  while (has_local_below(position))
    abandon(moved.locals[--moved.count].home);
  return true;
}

// The frame was not gone after all, so this program juggles its stack.
__attribute__((noinline)) static void release_abandoned(void *home) {
  weavec_process->holds_stack = true;
  for (size_t index = 0; index < smaller(moved.abandoned_count, ABANDONED_KEPT); index++)
    if (moved.abandoned[index] == home) {
      moved.abandoned[index] = NULL;
      release(home);
    }
}

__attribute__((noinline)) static bool grow(void) {
  size_t capacity = larger(2 * moved.capacity, FIRST_CAPACITY);
  struct moved_local *locals = __weavec_allocate_home(capacity * sizeof *locals, MIN_ALIGNMENT);
  if (!locals)
    return false;
  for (size_t index = 0; index < moved.count; index++)
    locals[index] = moved.locals[index];
  struct moved_local *outgrown = moved.locals;
  moved.locals = locals;
  release(outgrown);
  ((struct frame_services *)weavec_process->frames)->is_recent_local = is_recent_local;
  moved.capacity = capacity;
  return true;
}

// How many locals have a slot no lower than this one.
static size_t count_from(uintptr_t slot) {
  size_t count = moved.count;
  while (count > 0 && moved.locals[count - 1].slot < slot)
    count--;
  return count;
}

__attribute__((always_inline)) static inline void record(struct moved_local local) {
  size_t place = count_from(local.slot);
  for (size_t index = place; unlikely(index > 0 && moved.locals[index - 1].slot == local.slot); index--)
    if (moved.locals[index - 1].site == local.site) {
      abandon(moved.locals[index - 1].home);
      moved.locals[index - 1] = local;
      return;
    }
  for (size_t index = moved.count++; index > place; index--)
    moved.locals[index] = moved.locals[index - 1];
  moved.locals[place] = local;
}

// Between the rounds of a loop the block has no bytes.
__attribute__((always_inline)) static inline void resize_home(uintptr_t home, size_t size) {
  const struct span *span = span_at(home);
  uint16_t *state = live_state_at(span, home);
  if (unlikely(!state || span->class == LARGE_CLASS))
    return;
  *state = (*state & ~SLOT_SLACK) | (span->slot_size - size);
  if (span->class < TINY_CLASSES)
    set_tiny_slot(home, span->slot_size, size, false);
  else if (size)
    shadow_mark_live(home, size);
  else
    shadow_mark_dead(home, span->slot_size);
}

__attribute__((noinline)) static void *find_home(void *slot, size_t size, size_t alignment, bool always,
                                                 void *kept) {
  struct thread_stacks *thread = this_thread();
  uintptr_t here = CALLERS_END;
  if ((weavec_process->holds_stack && !always) || !weavec_process->has_heap || moved.busy ||
      __weavec_in_allocator || !is_within(thread->own, here) || is_within(thread->coroutine, here))
    return slot;
  set_busy(true);
  bool is_topmost = likely(!has_local_below(here)) || abandon_below(here);
  void *home = NULL;
  if (likely(is_topmost && (moved.count < moved.capacity || grow()))) {
    if (likely(home = try_allocate_tiny_home(size, alignment)))
      *tail_of((uintptr_t)home, slot_size_of(tiny_class_for(size))) =
          (struct history){CALLER, LOCAL_VARIABLE};
    else if ((home = __weavec_allocate_home(size, alignment)))
      note_local_variable((uintptr_t)home, CALLER);
  }
  if (likely(home))
    record((struct moved_local){(uintptr_t)slot, __builtin_return_address(0), home});
  set_busy(false);
  return home ? home : slot;
}

void *__weavec_move_local(void *slot, size_t size, size_t alignment, bool always, void *kept) {
  // The callee needs this call's return address and stack pointer.
  if (!kept) [[clang::musttail]]
    return find_home(slot, size, alignment, always, kept);
  resize_home((uintptr_t)kept, size);
  return kept;
}

__attribute__((noinline)) static void give_up_home(void *slot, void *home) {
  set_busy(true);
  size_t place = count_from((uintptr_t)slot);
  while (unlikely(place > 0 && moved.locals[place - 1].home != home))
    place--;
  if (likely(place > 0)) {
    for (moved.count--; place <= moved.count; place++)
      moved.locals[place - 1] = moved.locals[place];
    release_home(home);
  } else {
    release_abandoned(home);
  }
  set_busy(false);
}

void __weavec_release_local(void *slot, void *home, bool keeps_home) {
  if (keeps_home)
    resize_home((uintptr_t)home, 0);
  else
    give_up_home(slot, home);
}

void __weavec_release_all_locals(void) {
  for (size_t index = 0; index < moved.count; index++)
    release(moved.locals[index].home);
  for (size_t index = 0; index < smaller(moved.abandoned_count, ABANDONED_KEPT); index++)
    release(moved.abandoned[index]);
  release(moved.locals);
  release(moved.abandoned);
  __weavec_return_spare_homes();
  moved = (__typeof__(moved)){0};
}
