// All that the runtime needs to know about the CPU. Code outside this folder includes this file, and a port
// defines what is declared here in a folder beside x86_64. The build compiles that folder's .c and .S files.
#ifndef WEAVEC_ARCH_H
#define WEAVEC_ARCH_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

// Enters the kernel without libc. Returns the result, or the negated error number.
static inline long system_call(long number, long a, long b, long c, long d, long e, long f);

// Tells the CPU that this thread spins on a lock.
static inline void arch_pause(void);

// `memset` for code that runs before libc is relocated.
static inline void arch_fill(void *start, uint8_t value, size_t count);

// Bit n of the result says whether element n of the 64 at `start` matches. `start` needs no alignment.
static inline uint64_t arch_match_bytes(const void *start, uint8_t value);
static inline uint64_t arch_match_halfwords(const uint16_t *start, uint16_t mask, uint16_t value);

// The same for a block of 16 bytes; whether any of `count` blocks has a match; and where two blocks differ
// or hold a zero.
static inline unsigned arch_match_block(const char *start, uint8_t value);
static inline bool arch_blocks_hold(const char *start, size_t count, uint8_t value);
static inline unsigned arch_match_comparison_ends(const char *first, const char *second);

// Argument lists are equal when they stand at the same argument. A blank one is all zeros.
static inline void arch_copy_list(va_list to, va_list from);
static inline bool arch_lists_are_equal(va_list first, va_list second);
static inline bool arch_list_is_blank(va_list list);
// For lists that hold nothing but pointers.
static inline void *arch_pointer_in_list(va_list list, size_t index);
static inline void arch_list_of_pointers(va_list list, void **pointers);

// Makes a client request of Valgrind, without arguments. Outside Valgrind it gives 0.
static inline uintptr_t arch_ask_valgrind(uintptr_t request);

// Where the stack pointer will be once a `jmp_buf` or a context is resumed.
static inline uintptr_t arch_jump_target(const uintptr_t *buffer);
static inline uintptr_t arch_context_target(const ucontext_t *context);

// Calls `function` on the stack that ends at `top`, which is aligned to 16 bytes.
static inline void arch_call_on_stack(void (*function)(void *), void *argument, void *top);

// `pc` lies just past the start of the frame's current instruction, as a return address does.
struct frame {
  uintptr_t pc, sp, fp;
};

static inline struct frame arch_current_frame(void);
static inline struct frame arch_interrupted_frame(const ucontext_t *context);
// The caller of a function that has not yet run an instruction.
static inline struct frame arch_frame_before_call(struct frame frame);
// "read", "write" or "call".
static inline const char *arch_faulting_access(const ucontext_t *context);

// A port also defines:
//
//   ARCH_FRAME_POINTER, ARCH_STACK_POINTER, ARCH_RETURN_ADDRESS  the numbers of these registers in DWARF.
//   ARCH_NO_VECTORS   an attribute for a function that must leave the vector registers alone. Such a
//                     function can be inlined into any other.
//   ARCH_KEEPS_REGISTERS  an attribute for a function that saves the registers that it uses, so that a
//                     trampoline need not.
//   arch_call_keeping_vectors(function, argument)  for code without vectors to call ordinary code.
//   arch_cold_callee(descriptor)  what the cold stub that ends in the descriptor calls. It uses no vectors.
//
// and the trampolines that guards/lowered.h describes.

#if defined(__x86_64__)
#include "x86_64/argument_lists.h"
#include "x86_64/contexts.h"
#include "x86_64/frames.h"
#include "x86_64/scans.h"
#include "x86_64/stubs.h"
#include "x86_64/system.h"
#include "x86_64/vector_state.h"
#include "x86_64/vectors.h"
#else
#error "the runtime has no port to this CPU"
#endif

#endif
