/* Defines NPP's functions in the libraries that carry NVIDIA's names. */
#include <stdatomic.h>
#include <stdio.h>

static inline int lacking(const char *name, atomic_flag *told) {
    enum { NPP_NOT_IMPLEMENTED_ERROR = -3 };
    if (!atomic_flag_test_and_set(told)) fprintf(stderr, "oxpp: %s is not implemented\n", name);
    return NPP_NOT_IMPLEMENTED_ERROR;
}

/* It ignores its arguments, which the C ABI allows. */
#define LACKING(name)                               \
    int name(void) {                                \
        static atomic_flag told = ATOMIC_FLAG_INIT; \
        return lacking(#name, &told);               \
    }

/* Jumps through a `struct Forward` of forward.c, whose address it leaves in a register that holds no argument.
 * C cannot pass on arguments that it does not know. */
#if defined(__x86_64__)
#define JUMP_THROUGH(forward) "endbr64\n lea " forward "(%rip), %r11\n jmp *(%r11)\n"
#elif defined(__aarch64__)
#define JUMP_THROUGH(forward) "hint 34\n adrp x16, " forward "\n add x16, x16, :lo12:" forward "\n ldr x17, [x16]\n br x17\n"
#else
#error "The drop-in libraries need x86-64 or AArch64. Configure with -DOXPP_DROP_IN=OFF."
#endif

#define SERVED(name)                                                                           \
    __asm__(".pushsection .rodata\n .Lname_" #name ": .asciz \"" #name "\"\n .popsection\n"     \
            ".pushsection .data\n .balign 8\n"                                                 \
            ".Lforward_" #name ": .quad bind_and_jump, .Lname_" #name "\n .popsection\n"       \
            ".pushsection .text\n .balign 4\n .globl " #name "\n .type " #name ", %function\n" \
            #name ": " JUMP_THROUGH(".Lforward_" #name) ".size " #name ", . - " #name "\n .popsection");
