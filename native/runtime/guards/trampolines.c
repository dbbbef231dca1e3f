// The way from a guard's cold stub into C and back. The guarded code expects every register but r11 and the
// flags to survive.
#include "lowered.h"

#define TEXT(value) #value
#define EXPANDED(value) TEXT(value)

__asm__(
    ".pushsection .text.__weavec_cold,\"ax\",@progbits\n"
    ".macro begin name\n"
    "  .globl \\name; .hidden \\name; .type \\name,@function; .p2align 4\n"
    "  \\name: .cfi_startproc\n"
    ".endm\n"
    ".macro end name\n"
    "  .cfi_endproc; .size \\name,.-\\name\n"
    ".endm\n"

    // Calls __weavec_test_exactly(pointer, offset, length, descriptor). The stub has no unwind
    // information, so this frame names the place that it jumps back to as its own return address.
    ".macro test_exactly pushed\n"
    "  pushq %rcx; .cfi_adjust_cfa_offset 8\n"
    "  movq 8(%rsp), %rcx\n"
    "  pushq %rax; .cfi_adjust_cfa_offset 8\n"
    "  movslq 1(%rcx), %rax\n"
    "  addq $5, %rcx\n"
    "  addq %rcx, %rax\n"
    "  pushq %rax; .cfi_adjust_cfa_offset 8; .cfi_rel_offset %rip, 0\n"
    "  pushq %rbp; .cfi_adjust_cfa_offset 8; .cfi_rel_offset %rbp, 0\n"
    "  movq %rsp, %rbp; .cfi_def_cfa_register %rbp\n"
    "  pushq %rdx; pushq %rsi; pushq %rdi; pushq %r8; pushq %r9; pushq %r10\n"
    "  andq $-16, %rsp\n"
    "  movq %r11, %rdi\n"
    "  .if \\pushed\n"
    "    movq 40(%rbp), %rsi; movq 48(%rbp), %rdx\n"
    "  .else\n"
    "    xorl %esi, %esi\n"
    "  .endif\n"
    "  call __weavec_test_exactly\n"
    "  leaq -48(%rbp), %rsp\n"
    "  popq %r10; popq %r9; popq %r8; popq %rdi; popq %rsi; popq %rdx\n"
    "  popq %rbp; .cfi_def_cfa %rsp, 32+\\pushed; .cfi_restore %rbp\n"
    "  popq %rax; .cfi_adjust_cfa_offset -8; .cfi_undefined %rip\n"
    "  popq %rax; .cfi_adjust_cfa_offset -8\n"
    "  popq %rcx; .cfi_adjust_cfa_offset -8\n"
    "  ret $\\pushed\n"
    ".endm\n"

    // Most calls come from the last granule of an object, and pass once the place in it is counted.
    "begin __weavec_cold_pointer\n"
    "  .cfi_undefined %rip\n"
    "  pushq %rax; .cfi_adjust_cfa_offset 8\n"
    "  pushq %rcx; .cfi_adjust_cfa_offset 8\n"
    "  movq 16(%rsp), %rax\n"
    "  movl %r11d, %ecx\n"
    "  andl $7, %ecx\n"
    "  addb 6(%rax), %cl\n"
    "  movq %r11, %rax\n"
    "  shrq $3, %rax\n"
    "  addb " EXPANDED(
        WEAVEC_SHADOW_OFFSET) "(%rax), %cl\n"
                              "  popq %rcx; .cfi_adjust_cfa_offset -8\n"
                              "  popq %rax; .cfi_adjust_cfa_offset -8\n"
                              "  jc 1f\n"
                              "  ret\n"
                              "1:test_exactly 0\n"
                              "end __weavec_cold_pointer\n"

                              // Most calls are for a range that is merely long. It passes if the shadow is
                              // zero at every 248th byte,
                              // which leaves that much in the object, and the last stretch passes the filter.
                              "begin __weavec_cold_range\n"
                              "  .cfi_def_cfa_offset 24; .cfi_undefined %rip\n"
                              "  pushq %rax; .cfi_adjust_cfa_offset 8\n"
                              "  pushq %rcx; .cfi_adjust_cfa_offset 8\n"
                              "  movq 16(%rsp), %rax\n"
                              "  testb $" EXPANDED(
                                  WEAVEC_COLD_ASKS_SHADOW) ", 5(%rax)\n"
                                                           "  jz 3f\n"
                                                           "  movq 32(%rsp), %rcx\n"
                                                           "  jrcxz 4f\n"
                                                           "  movq %r11, %rax; shrq $15, %rax; orq %rcx, "
                                                           "%rax; shrq $32, %rax\n"
                                                           "  jnz 3f\n"
                                                           "  movl %r11d, %eax; andl $7, %eax; addq %rax, "
                                                           "%rcx\n"
                                                           "  movq %r11, %rax; shrq $3, %rax\n"
                                                           "  cmpq $255, %rcx\n"
                                                           "  jbe 2f\n"
                                                           "1:cmpb $0, " EXPANDED(
                                                               WEAVEC_SHADOW_OFFSET) "(%rax)\n"
                                                                                     "  jne 3f\n"
                                                                                     "  addq $31, %rax; subq "
                                                                                     "$248, %rcx; cmpq $255, "
                                                                                     "%rcx\n"
                                                                                     "  ja 1b\n"
                                                                                     "2:addb " EXPANDED(
                                                                                         WEAVEC_SHADOW_OFFSET) "(%rax), %cl\n"
                                                                                                               "  jc 3f\n"
                                                                                                               "4:.cfi_remember_state\n"
                                                                                                               "  popq %rcx; .cfi_adjust_cfa_offset -8\n"
                                                                                                               "  popq %rax; .cfi_adjust_cfa_offset -8\n"
                                                                                                               "  ret $16\n"
                                                                                                               "3:.cfi_restore_state\n"
                                                                                                               "  popq %rcx; .cfi_adjust_cfa_offset -8\n"
                                                                                                               "  popq %rax; .cfi_adjust_cfa_offset -8\n"
                                                                                                               "  test_exactly 16\n"
                                                                                                               "end __weavec_cold_range\n"
                                                                                                               ".popsection\n");
