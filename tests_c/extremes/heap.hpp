// Replaces glibc's allocator with one that also counts, for the whole process.
#pragma once

#include <malloc.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>

namespace heap {

inline std::atomic<long> used, peak;

inline void *counted(void *block) {
    const long now = used += static_cast<long>(malloc_usable_size(block));
    for (long seen = peak; seen < now && !peak.compare_exchange_weak(seen, now);) {
    }
    return block;
}

inline void *uncounted(void *block) {
    used -= static_cast<long>(malloc_usable_size(block));
    return block;
}

// The most that `work` has allocated at one time, on all threads.
template <class Work>
long peak_during(Work work) {
    const long before = peak = used.load();
    work();
    return peak - before;
}

}  // namespace heap

extern "C" {
void *__libc_malloc(size_t);
void *__libc_calloc(size_t, size_t);
void *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
void __libc_free(void *);

void *malloc(size_t bytes) noexcept { return heap::counted(__libc_malloc(bytes)); }
void *calloc(size_t count, size_t bytes) noexcept { return heap::counted(__libc_calloc(count, bytes)); }
void *realloc(void *block, size_t bytes) noexcept {
    return heap::counted(__libc_realloc(heap::uncounted(block), bytes));
}
void free(void *block) noexcept { __libc_free(heap::uncounted(block)); }
int posix_memalign(void **block, size_t alignment, size_t bytes) noexcept {
    return (*block = heap::counted(__libc_memalign(alignment, bytes))) ? 0 : ENOMEM;
}
}
