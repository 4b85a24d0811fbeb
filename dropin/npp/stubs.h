/* Defines NPP's functions in the libraries that carry NVIDIA's names. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>

typedef int Function(void);

static inline int lacking(const char *name, atomic_flag *told) {
    enum { NPP_NOT_IMPLEMENTED_ERROR = -3 };
    if (!atomic_flag_test_and_set(told)) fprintf(stderr, "oxpp: %s is not implemented\n", name);
    return NPP_NOT_IMPLEMENTED_ERROR;
}

static inline Function *in_liboxpp(const char *name) { return (Function *)dlsym(dlopen("liboxpp.so", RTLD_LAZY), name); }

/* It ignores its arguments, which the C ABI allows. */
#define LACKING(name)                               \
    int name(void) {                                \
        static atomic_flag told = ATOMIC_FLAG_INIT; \
        return lacking(#name, &told);               \
    }

/* Only dlvsym gets here: it insists on this library's version, which liboxpp's own symbol lacks. */
#define SERVED(name)                                                                        \
    __attribute__((used)) static Function *find_##name(void) { return in_liboxpp(#name); } \
    int name(void) __attribute__((ifunc("find_" #name)));
