/* oxpp's CUDA runtime on host memory, with the overloads that C++ programs expect. */
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#include "cuda_runtime_api.h"

#ifdef __cplusplus
extern "C++" {
template <class T>
inline cudaError_t cudaMalloc(T **pointer, size_t bytes) {
    return ::cudaMalloc((void **)(void *)pointer, bytes);
}

template <class T>
inline cudaError_t cudaMallocAsync(T **pointer, size_t bytes, cudaStream_t stream) {
    return ::cudaMallocAsync((void **)(void *)pointer, bytes, stream);
}

template <class T>
inline cudaError_t cudaMallocPitch(T **pointer, size_t *pitch, size_t row_bytes, size_t rows) {
    return ::cudaMallocPitch((void **)(void *)pointer, pitch, row_bytes, rows);
}

template <class T>
inline cudaError_t cudaMallocManaged(T **pointer, size_t bytes, unsigned flags = cudaMemAttachGlobal) {
    return ::cudaMallocManaged((void **)(void *)pointer, bytes, flags);
}

template <class T>
inline cudaError_t cudaHostAlloc(T **pointer, size_t bytes, unsigned flags) {
    return ::cudaHostAlloc((void **)(void *)pointer, bytes, flags);
}

template <class T>
inline cudaError_t cudaMallocHost(T **pointer, size_t bytes, unsigned flags = cudaHostAllocDefault) {
    return ::cudaHostAlloc((void **)(void *)pointer, bytes, flags);
}

template <class T>
inline cudaError_t cudaHostGetDevicePointer(T **device, void *host, unsigned flags) {
    return ::cudaHostGetDevicePointer((void **)(void *)device, host, flags);
}

inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags) { return ::cudaEventCreateWithFlags(event, flags); }
}
#endif

#endif
