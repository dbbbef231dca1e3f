// Where each thread's stack is, and what happens to its shadow when frames end without returning.
#include "frames.h"
#include "interpose.h"
#include "lowered.h"
#include "shadow.h"

#include <pthread.h>
#include <sys/resource.h>

// Frames deeper than this in an unlimited stack are untracked.
#define DEEPEST (1024 * MIB)
// Less than the size of glibc's thread descriptor, and more than the offset of its stack's bounds.
#define DESCRIPTOR_SEARCH 2048

extern void *__libc_stack_end;

static __thread __attribute__((tls_model("initial-exec"))) struct {
  struct stack_bounds bounds;
  bool known;
} this_thread;
static pthread_key_t exit_key;

static void forget_stack(void *unused) {
  shadow_mark_untracked(this_thread.bounds.low, this_thread.bounds.high - this_thread.bounds.low);
}

// pthread_getattr_np allocates and locks, and the first tracked frame may be a signal handler's or the
// program's own `malloc`. So this looks in the descriptor, which tops the stack, for the block that ends with
// it.
static struct stack_bounds find_stack(void) {
  uintptr_t descriptor = (uintptr_t)pthread_self();
  const uintptr_t *words = (const uintptr_t *)descriptor;
  for (size_t index = 0; index < DESCRIPTOR_SEARCH / sizeof *words; index++) {
    uintptr_t start = words[index], size = words[index + 1];
    if (start >= WEAVEC_NULL_PAGES && start < descriptor && size < descriptor &&
        start + size - descriptor - DESCRIPTOR_SEARCH < 4 * PAGE)
      return (struct stack_bounds){round_up(start, WEAVEC_GRANULE), descriptor};
  }
  return (struct stack_bounds){0, 0};
}

__attribute__((noinline)) static void meet_thread(void) {
  this_thread.known = true;
  this_thread.bounds = find_stack();
  // After `fork`, a new thread may get the stack of one that vanished with its frames.
  forget_stack(NULL);
  pthread_setspecific(exit_key, &this_thread);
}

static struct stack_bounds thread_stack(void) {
  if (unlikely(!this_thread.known))
    meet_thread();
  return this_thread.bounds;
}

// glibc scrambles the saved stack pointer with a value from the thread's control block.
static uintptr_t target_of(const uintptr_t *buffer) {
  uintptr_t guard;
  __asm__("movq %%fs:0x30, %0" : "=r"(guard));
  return __builtin_rotateright64(buffer[6], 17) ^ guard;
}

static void forget_skipped_frames(const uintptr_t *buffer) {
  struct stack_bounds stack = thread_stack();
  uintptr_t here = (uintptr_t)__builtin_frame_address(0), target = target_of(buffer);
  if (!is_within(stack, target))
    return;
  if (is_within(stack, here) && here < target)
    return shadow_mark_untracked(here, target - here);
  // From a signal stack or a coroutine, nothing tells how deep the frames went.
  shadow_mark_untracked(stack.low, target - stack.low);
  __weavec_forget_callers();
}

typedef void jump_function(uintptr_t *buffer, int value);

// The static libc's own name for all of them, which the link asks for.
extern jump_function __libc_siglongjmp __attribute__((weak, visibility("hidden")));
static jump_function *plain_jump, *checked_jump;

// Testing the weak symbol would not do: gold gives one that is undefined the program's load address.
static jump_function *find_jump(const char *name) {
  return is_dynamically_linked() ? (jump_function *)dlsym(RTLD_NEXT, name) : __libc_siglongjmp;
}

// Libraries built without WeaveC jump over guarded frames too, as an interpreter does to report an error.
#define INTERPOSE_JUMP(name, real)                                                                           \
  INTERPOSED void interposed_##name(uintptr_t *buffer, int value) __asm__(#name);                            \
  void interposed_##name(uintptr_t *buffer, int value) {                                                     \
    forget_skipped_frames(buffer);                                                                           \
    (real ? real : find_jump(#name))(buffer, value);                                                         \
  }

INTERPOSE_JUMP(longjmp, plain_jump)
INTERPOSE_JUMP(_longjmp, plain_jump)
INTERPOSE_JUMP(siglongjmp, plain_jump)
INTERPOSE_JUMP(__longjmp_chk, checked_jump)

void __weavec_start_stacks(void) {
  // Looking these up later could happen in a signal handler.
  plain_jump = find_jump("siglongjmp");
  checked_jump = find_jump("__longjmp_chk");
  pthread_key_create(&exit_key, forget_stack);

  struct rlimit limit = {0};
  system_call(SYS_getrlimit, RLIMIT_STACK, (long)&limit, 0, 0, 0, 0);
  uintptr_t high = round_down((uintptr_t)__libc_stack_end, WEAVEC_GRANULE);
  uintptr_t low = round_up(high - smaller(limit.rlim_cur, DEEPEST), PAGE);
  this_thread.bounds = (struct stack_bounds){low, high};
  this_thread.known = true;
  weavec_process->thread_stack = thread_stack;
  *(uintptr_t *)WEAVEC_MAIN_STACK_WORD = ~low;
}
