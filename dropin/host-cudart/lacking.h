/* Defines every function of CUDA's runtime as one that fails, so that any program loads. The other files'
 * definitions replace these. */
#include <stdatomic.h>

__attribute__((visibility("hidden"))) int unsupported(const char *name, atomic_flag *told);

#define LACKING(name)                               \
    __attribute__((weak)) int name(void) {          \
        static atomic_flag told = ATOMIC_FLAG_INIT; \
        return unsupported(#name, &told);           \
    }
