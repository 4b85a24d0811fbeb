/* The memory that this runtime has allocated or registered. Any thread may call these. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "internal.h"

struct Range {
    uintptr_t start;
    size_t bytes;
    enum cudaMemoryType type;
    /* False for the program's own memory, from cudaHostRegister. */
    bool allocated;
};

/* Fails if memory runs out, or if the range is not `allocated` and overlaps another. */
INTERNAL cudaError_t add_range(struct Range range);

/* Returns whether such a range started there. */
INTERNAL bool remove_range(const void *start, bool allocated);

/* The range around the pointer, or one of no bytes whose type is unregistered. */
INTERNAL struct Range range_of(const void *pointer);
