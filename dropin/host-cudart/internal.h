#pragma once

#include "cuda_runtime_api.h"

#define INTERNAL __attribute__((visibility("hidden")))
#define UNUSED __attribute__((unused))

/* nvcc's --default-stream per-thread adds a suffix to these names. Here all streams are alike. */
#define ALSO_WITH(suffix, name) __typeof__(name) name##suffix __attribute__((alias(#name)))

enum { ALIGNMENT = 512 };

/* Keeps it as the thread's last error, and returns it. */
INTERNAL cudaError_t fail(cudaError_t error);

#define REQUIRE(condition, error) \
    if (!(condition)) return fail(error)

#define RETURN_THROUGH(pointer, value)       \
    REQUIRE(pointer, cudaErrorInvalidValue); \
    *(pointer) = (value);                    \
    return cudaSuccess
