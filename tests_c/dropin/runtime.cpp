// The host-only CUDA runtime's answers and refusals. Under nvcc it also launches a kernel.
#include <cuda_runtime.h>

#include <cstdint>
#include <cstring>

#include "../check.h"

#ifdef __CUDACC__
__global__ void set(unsigned char* byte) { *byte = 1; }
#endif

static int attribute(cudaDeviceAttr which) {
    int value = -1;
    return cudaDeviceGetAttribute(&value, which, 0) == cudaSuccess ? value : -1;
}

static void check_limits() {
    cudaDeviceProp device;
    CHECK(cudaGetDeviceProperties(&device, 0) == cudaSuccess);
    for (int axis = 0; axis < 3; ++axis) {
        CHECK(device.maxThreadsDim[axis] >= 64 && device.maxGridSize[axis] >= 65535);
        CHECK(attribute(cudaDeviceAttr(cudaDevAttrMaxBlockDimX + axis)) == device.maxThreadsDim[axis]);
        CHECK(attribute(cudaDeviceAttr(cudaDevAttrMaxGridDimX + axis)) == device.maxGridSize[axis]);
    }
    CHECK(attribute(cudaDevAttrMaxRegistersPerBlock) == device.regsPerBlock && device.regsPerBlock > 0);
    CHECK(attribute(cudaDevAttrCooperativeLaunch) == 0);
    CHECK(attribute(cudaDeviceAttr(0)) == -1 && cudaGetLastError() == cudaErrorInvalidValue);
}

static cudaMemoryType type_of(void* pointer) {
    cudaPointerAttributes found;
    CHECK(cudaPointerGetAttributes(&found, pointer) == cudaSuccess);
    CHECK(found.devicePointer == (found.type == cudaMemoryTypeUnregistered ? nullptr : pointer));
    return found.type;
}

static void check_ownership() {
    char stack[32] = {}, *device, *pinned, *managed;
    CHECK(cudaMalloc(&device, 9) == cudaSuccess && cudaMallocHost(&pinned, 9) == cudaSuccess);
    CHECK(cudaMallocManaged(&managed, 9) == cudaSuccess);
    CHECK((uintptr_t(device) | uintptr_t(pinned) | uintptr_t(managed)) % 256 == 0);
    CHECK(type_of(device) == cudaMemoryTypeDevice && type_of(device + 8) == cudaMemoryTypeDevice);
    CHECK(type_of(pinned) == cudaMemoryTypeHost && type_of(managed) == cudaMemoryTypeManaged);
    CHECK(type_of(device + 9) == cudaMemoryTypeUnregistered && type_of(stack) == cudaMemoryTypeUnregistered);

    CHECK(cudaStreamAttachMemAsync(cudaStreamPerThread, managed) == cudaSuccess);
    CHECK(cudaStreamAttachMemAsync(nullptr, managed, 9, cudaMemAttachHost) == cudaSuccess);
    CHECK(cudaStreamAttachMemAsync(nullptr, device, 0, cudaMemAttachHost) == cudaErrorInvalidValue);

    CHECK(cudaHostRegister(stack + 8, 8, 0) == cudaSuccess && type_of(stack + 15) == cudaMemoryTypeHost);
    CHECK(cudaHostRegister(stack, 9, 0) == cudaErrorHostMemoryAlreadyRegistered);
    CHECK(cudaFree(stack + 8) == cudaErrorInvalidValue && cudaHostUnregister(stack + 8) == cudaSuccess);
    CHECK(cudaHostUnregister(stack + 8) == cudaErrorHostMemoryNotRegistered);

    CHECK(cudaFree(device + 1) == cudaErrorInvalidValue && cudaFree(nullptr) == cudaSuccess);
    CHECK(cudaFree(device) == cudaSuccess && cudaFreeHost(pinned) == cudaSuccess && cudaFree(managed) == cudaSuccess);
    CHECK(cudaFree(device) == cudaErrorInvalidValue && type_of(device) == cudaMemoryTypeUnregistered);
}

int main() {
    check_limits();
    check_ownership();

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
