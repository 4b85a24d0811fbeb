#include <stdatomic.h>
#include <stdio.h>

#include "internal.h"

static _Thread_local cudaError_t last_error;

static const struct Description {
    cudaError_t error;
    const char *name, *text;
} descriptions[] = {
#define DESCRIBE(error, text) {error, #error, text}
    DESCRIBE(cudaSuccess, "no error"),
    DESCRIBE(cudaErrorInvalidValue, "invalid argument"),
    DESCRIBE(cudaErrorMemoryAllocation, "out of memory"),
    DESCRIBE(cudaErrorInitializationError, "the runtime could not start"),
    DESCRIBE(cudaErrorInvalidPitchValue, "the pitch is shorter than a row"),
    DESCRIBE(cudaErrorInvalidMemcpyDirection, "no such direction of copy"),
    DESCRIBE(cudaErrorInsufficientDriver, "the driver is too old"),
    DESCRIBE(cudaErrorNoDevice, "there is no device"),
    DESCRIBE(cudaErrorInvalidDevice, "no such device"),
    DESCRIBE(cudaErrorInvalidResourceHandle, "no such stream or event, or the event has no time"),
    DESCRIBE(cudaErrorNotReady, "the work is not finished"),
    DESCRIBE(cudaErrorHostMemoryAlreadyRegistered, "some of that memory is registered already"),
    DESCRIBE(cudaErrorHostMemoryNotRegistered, "no registered memory starts there"),
    DESCRIBE(cudaErrorLaunchFailure, "a kernel failed"),
    DESCRIBE(cudaErrorNotSupported, "this needs a GPU, and oxpp's host-only CUDA runtime has none"),
    DESCRIBE(cudaErrorUnknown, "unknown error"),
};

static struct Description describe(cudaError_t error) {
    for (size_t i = 0; i < sizeof descriptions / sizeof *descriptions; ++i)
        if (descriptions[i].error == error) return descriptions[i];
    return (struct Description){error, "unrecognized error code", "unrecognized error code"};
}

cudaError_t fail(cudaError_t error) { return last_error = error; }

INTERNAL int unsupported(const char *name, atomic_flag *told) {
    if (!atomic_flag_test_and_set(told)) fprintf(stderr, "oxpp: %s: %s\n", name, describe(cudaErrorNotSupported).text);
    return fail(cudaErrorNotSupported);
}

cudaError_t cudaGetLastError(void) {
    const cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

cudaError_t cudaPeekAtLastError(void) { return last_error; }

const char *cudaGetErrorName(cudaError_t error) { return describe(error).name; }

const char *cudaGetErrorString(cudaError_t error) { return describe(error).text; }
