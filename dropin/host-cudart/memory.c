/* All memory is the C library's. Its type changes only what the runtime says about it. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ranges.h"

static void *allocation(size_t bytes, enum cudaMemoryType type) {
    void *pointer;
    if (bytes == 0 || posix_memalign(&pointer, ALIGNMENT, bytes) != 0) return NULL;
    if (add_range((struct Range){(uintptr_t)pointer, bytes, type, .allocated = true}) == cudaSuccess) return pointer;
    free(pointer);
    return NULL;
}

/* liboxpp gets its host images from these two, so that cudaFree and nppiFree can free each other's. */
void *oxppHostCudartAllocate(size_t bytes) { return allocation(bytes, cudaMemoryTypeDevice); }

/* Returns 0 if it was a live allocation. Otherwise it does nothing. */
int oxppHostCudartFree(void *pointer) {
    if (!remove_range(pointer, true)) return 1;
    free(pointer);
    return 0;
}

static cudaError_t allocate(void **pointer, size_t bytes, enum cudaMemoryType type) {
    REQUIRE(pointer, cudaErrorInvalidValue);
    REQUIRE((*pointer = allocation(bytes, type)) || bytes == 0, cudaErrorMemoryAllocation);
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **pointer, size_t bytes) { return allocate(pointer, bytes, cudaMemoryTypeDevice); }

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t row_bytes, size_t rows) {
    REQUIRE(pointer && pitch, cudaErrorInvalidValue);
    *pitch = (row_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    size_t bytes;
    return cudaMalloc(pointer, *pitch < row_bytes || __builtin_mul_overflow(*pitch, rows, &bytes) ? SIZE_MAX : bytes);
}

cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t UNUSED stream) { return cudaMalloc(pointer, bytes); }

cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned UNUSED flags) {
    return allocate(pointer, bytes, cudaMemoryTypeManaged);
}

cudaError_t cudaMallocHost(void **pointer, size_t bytes) { return allocate(pointer, bytes, cudaMemoryTypeHost); }

cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned UNUSED flags) { return cudaMallocHost(pointer, bytes); }

cudaError_t cudaFree(void *pointer) {
    REQUIRE(!pointer || oxppHostCudartFree(pointer) == 0, cudaErrorInvalidValue);
    return cudaSuccess;
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t UNUSED stream) { return cudaFree(pointer); }

cudaError_t cudaFreeHost(void *pointer) { return cudaFree(pointer); }

cudaError_t cudaHostRegister(void *pointer, size_t bytes, unsigned UNUSED flags) {
    REQUIRE(pointer && bytes > 0 && bytes <= UINTPTR_MAX - (uintptr_t)pointer, cudaErrorInvalidValue);
    const cudaError_t error = add_range((struct Range){(uintptr_t)pointer, bytes, cudaMemoryTypeHost, .allocated = false});
    return error == cudaSuccess ? error : fail(error);
}

cudaError_t cudaHostUnregister(void *pointer) {
    REQUIRE(pointer, cudaErrorInvalidValue);
    REQUIRE(remove_range(pointer, false), cudaErrorHostMemoryNotRegistered);
    return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned UNUSED flags) { RETURN_THROUGH(device, host); }

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer) {
    const enum cudaMemoryType type = range_of(pointer).type;
    const struct cudaPointerAttributes found = {
        .type = type,
        .device = type == cudaMemoryTypeUnregistered ? cudaInvalidDeviceId : 0,
        .devicePointer = type == cudaMemoryTypeUnregistered ? NULL : (void *)pointer,
        .hostPointer = type == cudaMemoryTypeDevice ? NULL : (void *)pointer,
    };
    RETURN_THROUGH(attributes, found);
}

/* Every stream can reach managed memory at any time, so there is only the request to check. */
cudaError_t cudaStreamAttachMemAsync(cudaStream_t UNUSED stream, void *pointer, size_t bytes, unsigned flags) {
    const struct Range range = range_of(pointer);
    REQUIRE(range.type == cudaMemoryTypeManaged && (bytes == 0 || bytes == range.bytes), cudaErrorInvalidValue);
    REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost || flags == cudaMemAttachSingle, cudaErrorInvalidValue);
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    if (available) *available = page * (size_t)sysconf(_SC_AVPHYS_PAGES);
    if (total) *total = page * (size_t)sysconf(_SC_PHYS_PAGES);
    return cudaSuccess;
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t row_bytes, size_t rows,
                         enum cudaMemcpyKind kind) {
    REQUIRE((unsigned)kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
    if (row_bytes == 0 || rows == 0) return cudaSuccess;
    REQUIRE(to && from, cudaErrorInvalidValue);
    REQUIRE(to_pitch >= row_bytes && from_pitch >= row_bytes, cudaErrorInvalidPitchValue);
    for (size_t y = 0; y < rows; ++y) memmove((char *)to + y * to_pitch, (const char *)from + y * from_pitch, row_bytes);
    return cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t row_bytes, size_t rows,
                              enum cudaMemcpyKind kind, cudaStream_t UNUSED stream) {
    return cudaMemcpy2D(to, to_pitch, from, from_pitch, row_bytes, rows, kind);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind) {
    return cudaMemcpy2D(to, bytes, from, bytes, bytes, 1, kind);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind, cudaStream_t UNUSED stream) {
    return cudaMemcpy(to, from, bytes, kind);
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int byte, size_t row_bytes, size_t rows) {
    if (row_bytes == 0 || rows == 0) return cudaSuccess;
    REQUIRE(to && pitch >= row_bytes, cudaErrorInvalidValue);
    for (size_t y = 0; y < rows; ++y) memset((char *)to + y * pitch, byte, row_bytes);
    return cudaSuccess;
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int byte, size_t row_bytes, size_t rows, cudaStream_t UNUSED stream) {
    return cudaMemset2D(to, pitch, byte, row_bytes, rows);
}

cudaError_t cudaMemset(void *to, int byte, size_t bytes) { return cudaMemset2D(to, bytes, byte, bytes, 1); }

cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t UNUSED stream) { return cudaMemset(to, byte, bytes); }

ALSO_WITH(_ptds, cudaMemcpy);
ALSO_WITH(_ptds, cudaMemcpy2D);
ALSO_WITH(_ptds, cudaMemset);
ALSO_WITH(_ptds, cudaMemset2D);
ALSO_WITH(_ptsz, cudaMallocAsync);
ALSO_WITH(_ptsz, cudaFreeAsync);
ALSO_WITH(_ptsz, cudaStreamAttachMemAsync);
ALSO_WITH(_ptsz, cudaMemcpyAsync);
ALSO_WITH(_ptsz, cudaMemcpy2DAsync);
ALSO_WITH(_ptsz, cudaMemsetAsync);
ALSO_WITH(_ptsz, cudaMemset2DAsync);
