#include "ranges.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;

/* Ranges that overlap are equal. Those in the tree never do. */
static int compare(const void *left, const void *right) {
    const struct Range *a = left, *b = right;
    if (a->start < b->start) return b->start - a->start < a->bytes ? 0 : -1;
    return a->start - b->start < b->bytes ? 0 : 1;
}

static struct Range *overlapping(uintptr_t start, size_t bytes) {
    struct Range **node = tfind(&(struct Range){.start = start, .bytes = bytes}, &tree, compare);
    return node ? *node : NULL;
}

static void forget(struct Range *range) {
    tdelete(range, &tree, compare);
    free(range);
}

static cudaError_t insert(struct Range range) {
    for (struct Range *old; (old = overlapping(range.start, range.bytes));) {
        if (!range.allocated) return cudaErrorHostMemoryAlreadyRegistered;
        /* The C library has handed it out again, so the program gave it to free(). */
        forget(old);
    }
    struct Range *kept = malloc(sizeof *kept);
    if (!kept) return cudaErrorMemoryAllocation;
    *kept = range;
    if (tsearch(kept, &tree, compare)) return cudaSuccess;
    free(kept);
    return cudaErrorMemoryAllocation;
}

cudaError_t add_range(struct Range range) {
    pthread_mutex_lock(&lock);
    const cudaError_t error = insert(range);
    pthread_mutex_unlock(&lock);
    return error;
}

bool remove_range(const void *start, bool allocated) {
    pthread_mutex_lock(&lock);
    struct Range *range = overlapping((uintptr_t)start, 1);
    const bool found = range && range->start == (uintptr_t)start && range->allocated == allocated;
    if (found) forget(range);
    pthread_mutex_unlock(&lock);
    return found;
}

struct Range range_of(const void *pointer) {
    pthread_mutex_lock(&lock);
    const struct Range *found = overlapping((uintptr_t)pointer, 1);
    const struct Range range = found ? *found : (struct Range){.type = cudaMemoryTypeUnregistered};
    pthread_mutex_unlock(&lock);
    return range;
}
