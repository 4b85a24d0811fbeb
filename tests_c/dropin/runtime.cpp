// The host-only CUDA runtime's answers and refusals. Under nvcc it also launches a kernel.
#include <cuda_runtime.h>

#include <cstdint>
#include <cstring>

#include "../check.h"

#ifdef __CUDACC__
__global__ void set(unsigned char* byte) { *byte = 1; }
#endif

int main() {
    int count = 0, version = 0, major = 0;
    CHECK(cudaGetDeviceCount(&count) == cudaSuccess && count == 1);
    CHECK(cudaRuntimeGetVersion(&version) == cudaSuccess && version / 1000 == CUDART_VERSION / 1000);
    CHECK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0) == cudaSuccess && major == 7);
    CHECK(cudaSetDevice(1) == cudaErrorInvalidDevice && cudaPeekAtLastError() == cudaErrorInvalidDevice);
    CHECK(!strcmp(cudaGetErrorName(cudaGetLastError()), "cudaErrorInvalidDevice") && cudaGetLastError() == cudaSuccess);

    unsigned char *device, *pinned, *managed;
    size_t pitch;
    CHECK(cudaMalloc(&device, SIZE_MAX) == cudaErrorMemoryAllocation && !device);
    CHECK(cudaMallocPitch(&device, &pitch, SIZE_MAX / 2, 4) == cudaErrorMemoryAllocation);
    CHECK(cudaMallocPitch(&device, &pitch, 5, 3) == cudaSuccess && pitch >= 5);
    CHECK(cudaMallocHost(&pinned, 16) == cudaSuccess && cudaMallocManaged(&managed, 16) == cudaSuccess);
    CHECK(cudaMemset(device, 7, 3 * pitch) == cudaSuccess && cudaMemset2DAsync(device + pitch, pitch, 9, 2, 2) == cudaSuccess);
    CHECK(cudaMemcpy2D(pinned, 3, device, pitch, 3, 3, cudaMemcpyDeviceToHost) == cudaSuccess);
    CHECK(cudaMemcpyAsync(managed, pinned, 9, cudaMemcpyDefault) == cudaSuccess && !memcmp(managed, "\7\7\7\11\11\7\11\11\7", 9));
    CHECK(cudaMemcpy2D(pinned, 2, device, pitch, 3, 3, cudaMemcpyDeviceToHost) == cudaErrorInvalidPitchValue);

    cudaEvent_t timed, untimed;
    float milliseconds;
    CHECK(cudaEventCreate(&timed) == cudaSuccess && cudaEventCreate(&untimed, cudaEventDisableTiming) == cudaSuccess);
    CHECK(cudaEventElapsedTime(&milliseconds, timed, timed) == cudaErrorInvalidResourceHandle);
    CHECK(cudaEventRecord(timed) == cudaSuccess && cudaEventRecord(untimed, cudaStreamPerThread) == cudaSuccess);
    CHECK(cudaEventElapsedTime(&milliseconds, timed, untimed) == cudaErrorInvalidResourceHandle);
    CHECK(cudaLaunchHostFunc(nullptr, [](void* calls) { ++*static_cast<int*>(calls); }, &count) == cudaSuccess && count == 2);

#ifdef __CUDACC__
    cudaGetLastError();
    set<<<1, 1>>>(managed);
    CHECK(cudaGetLastError() == cudaErrorNotSupported && *managed == 7);
#endif
    CHECK(cudaFree(device) == cudaSuccess && cudaFreeHost(pinned) == cudaSuccess && cudaFree(managed) == cudaSuccess);
    puts("right");
}
