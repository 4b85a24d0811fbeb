/* Takes a call from one of stubs.h's SERVED functions to liboxpp. The loader mostly binds a program straight to
 * liboxpp. It does not for dlvsym, which insists on this library's symbol version, nor when this library was opened
 * through a link in another folder, from where $ORIGIN does not lead to liboxpp. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* By this, liboxpp tells these libraries from NVIDIA's. */
const char oxppDropIn = 1;

struct Forward {
    void *_Atomic target;
    const char *name;
};

static void *liboxpp;

/* It runs at load, since the name of this file may be relative to a working folder that changes later. */
__attribute__((constructor)) static void open_liboxpp(void) {
    static const char from_folder[] = "/../../" LIBOXPP;
    char path[PATH_MAX + sizeof from_folder];
    Dl_info self;
    liboxpp = dlopen(LIBOXPP, RTLD_LAZY | RTLD_NOLOAD);
    if (liboxpp || !dladdr(from_folder, &self) || !realpath(self.dli_fname, path)) return;
    strcpy(strrchr(path, '/'), from_folder);
    liboxpp = dlopen(path, RTLD_LAZY);
}

/* No status can report a failure, since some functions return pointers. So it ends the process as the loader would. */
__attribute__((used, visibility("hidden"))) void *bind_forward(struct Forward *forward) {
    if (!liboxpp) open_liboxpp();
    void *target = liboxpp ? dlsym(liboxpp, forward->name) : NULL;
    if (!target) {
        fprintf(stderr, "oxpp: %s: %s\n", forward->name,
                liboxpp ? "liboxpp.so is older than the libnpp files"
                        : "liboxpp.so cannot be loaded: add its folder to LD_LIBRARY_PATH");
        _exit(127);
    }
    return forward->target = target;
}

/* The first target of every Forward. It keeps the argument registers around bind_forward. */
__asm__(".pushsection .text\n .balign 4\n .globl bind_and_jump\n .hidden bind_and_jump\n"
        "bind_and_jump:\n"
#if defined(__x86_64__)
        "endbr64\n"
        ".irp r, rdi, rsi, rdx, rcx, r8, r9\n push %\\r\n .endr\n"
        "sub $136, %rsp\n"
        ".irp i, 0, 1, 2, 3, 4, 5, 6, 7\n movaps %xmm\\i, 16 * \\i(%rsp)\n .endr\n"
        "mov %r11, %rdi\n"
        "call bind_forward\n"
        ".irp i, 0, 1, 2, 3, 4, 5, 6, 7\n movaps 16 * \\i(%rsp), %xmm\\i\n .endr\n"
        "add $136, %rsp\n"
        ".irp r, r9, r8, rcx, rdx, rsi, rdi\n pop %\\r\n .endr\n"
        "jmp *%rax\n"
#else
        "hint 34\n"
        "sub sp, sp, 208\n"
        ".irp i, 0, 1, 2, 3, 4, 5, 6, 7\n str q\\i, [sp, 16 * \\i]\n str x\\i, [sp, 128 + 8 * \\i]\n .endr\n"
        "stp x8, x30, [sp, 192]\n"
        "mov x0, x16\n"
        "bl bind_forward\n"
        "mov x17, x0\n"
        "ldp x8, x30, [sp, 192]\n"
        ".irp i, 0, 1, 2, 3, 4, 5, 6, 7\n ldr q\\i, [sp, 16 * \\i]\n ldr x\\i, [sp, 128 + 8 * \\i]\n .endr\n"
        "add sp, sp, 208\n"
        "br x17\n"
#endif
        ".popsection");
