/* The one device. It has the oldest compute capability that CUDA 13 supports, so that programs accept it. */
#include <limits.h>
#include <unistd.h>

#include "internal.h"

enum { KILOHERTZ = 1000000, UNKNOWN = -1 };

/* liboxpp looks for this, and then leaves any GPU alone: this runtime could not copy its memory. */
const char oxppHostCudart = 1;

static _Atomic unsigned device_flags;

cudaError_t cudaGetDeviceCount(int *count) { RETURN_THROUGH(count, 1); }

cudaError_t cudaGetDevice(int *device) { RETURN_THROUGH(device, 0); }

cudaError_t cudaSetDevice(int device) { return device == 0 ? cudaSuccess : fail(cudaErrorInvalidDevice); }

cudaError_t cudaGetDeviceFlags(unsigned *flags) { RETURN_THROUGH(flags, device_flags); }

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    device_flags = flags;
    return cudaSuccess;
}

static struct cudaDeviceProp describe(void) {
    return (struct cudaDeviceProp){
        .name = "oxpp on the CPU",
        .totalGlobalMem = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE),
        .sharedMemPerBlock = 48 << 10,
        .regsPerBlock = 64 << 10,
        .warpSize = 32,
        .memPitch = INT_MAX,
        .maxThreadsPerBlock = 1024,
        .maxThreadsDim = {1024, 1024, 64},
        .maxGridSize = {INT_MAX, 65535, 65535},
#if CUDART_VERSION < 13000
        .clockRate = KILOHERTZ,
        .memoryClockRate = KILOHERTZ,
#endif
        .totalConstMem = 64 << 10,
        .major = 7,
        .minor = 5,
        .textureAlignment = ALIGNMENT,
        .texturePitchAlignment = 32,
        .multiProcessorCount = (int)sysconf(_SC_NPROCESSORS_ONLN),
        .integrated = 1,
        .canMapHostMemory = 1,
        .unifiedAddressing = 1,
        .memoryBusWidth = 64,
        .l2CacheSize = 1 << 20,
        .maxThreadsPerMultiProcessor = 1024,
        .sharedMemPerMultiprocessor = 64 << 10,
        .regsPerMultiprocessor = 64 << 10,
        .managedMemory = 1,
    };
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
    REQUIRE(device == 0, cudaErrorInvalidDevice);
    RETURN_THROUGH(properties, describe());
}

static int attribute_of(struct cudaDeviceProp device, enum cudaDeviceAttr attribute) {
    switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock: return device.maxThreadsPerBlock;
    case cudaDevAttrMaxBlockDimX: return device.maxThreadsDim[0];
    case cudaDevAttrMaxBlockDimY: return device.maxThreadsDim[1];
    case cudaDevAttrMaxBlockDimZ: return device.maxThreadsDim[2];
    case cudaDevAttrMaxGridDimX: return device.maxGridSize[0];
    case cudaDevAttrMaxGridDimY: return device.maxGridSize[1];
    case cudaDevAttrMaxGridDimZ: return device.maxGridSize[2];
    case cudaDevAttrMaxSharedMemoryPerBlock: return (int)device.sharedMemPerBlock;
    case cudaDevAttrTotalConstantMemory: return (int)device.totalConstMem;
    case cudaDevAttrWarpSize: return device.warpSize;
    case cudaDevAttrMaxPitch: return (int)device.memPitch;
    case cudaDevAttrMaxRegistersPerBlock: return device.regsPerBlock;
    case cudaDevAttrClockRate: return KILOHERTZ;
    case cudaDevAttrTextureAlignment: return (int)device.textureAlignment;
    case cudaDevAttrMultiProcessorCount: return device.multiProcessorCount;
    case cudaDevAttrIntegrated: return device.integrated;
    case cudaDevAttrCanMapHostMemory: return device.canMapHostMemory;
    case cudaDevAttrComputeMode: return cudaComputeModeDefault;
    case cudaDevAttrMemoryClockRate: return KILOHERTZ;
    case cudaDevAttrGlobalMemoryBusWidth: return device.memoryBusWidth;
    case cudaDevAttrL2CacheSize: return device.l2CacheSize;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return device.maxThreadsPerMultiProcessor;
    case cudaDevAttrUnifiedAddressing: return device.unifiedAddressing;
    case cudaDevAttrTexturePitchAlignment: return (int)device.texturePitchAlignment;
    case cudaDevAttrComputeCapabilityMajor: return device.major;
    case cudaDevAttrComputeCapabilityMinor: return device.minor;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return (int)device.sharedMemPerMultiprocessor;
    case cudaDevAttrMaxRegistersPerMultiprocessor: return device.regsPerMultiprocessor;
    case cudaDevAttrManagedMemory: return device.managedMemory;
    /* What this device does not have. */
    case cudaDevAttrGpuOverlap:
    case cudaDevAttrKernelExecTimeout:
    case cudaDevAttrConcurrentKernels:
    case cudaDevAttrEccEnabled:
    case cudaDevAttrPciBusId:
    case cudaDevAttrPciDeviceId:
    case cudaDevAttrTccDriver:
    case cudaDevAttrAsyncEngineCount:
    case cudaDevAttrPciDomainId:
    case cudaDevAttrStreamPrioritiesSupported:
    case cudaDevAttrIsMultiGpuBoard:
    case cudaDevAttrPageableMemoryAccess:
    case cudaDevAttrConcurrentManagedAccess:
    case cudaDevAttrComputePreemptionSupported:
    case cudaDevAttrCooperativeLaunch:
    case cudaDevAttrMemoryPoolsSupported: return 0;
    default: return UNKNOWN;
    }
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
    REQUIRE(device == 0, cudaErrorInvalidDevice);
    const int found = attribute_of(describe(), attribute);
    REQUIRE(found != UNKNOWN, cudaErrorInvalidValue);
    RETURN_THROUGH(value, found);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    if (least) *least = 0;
    if (greatest) *greatest = 0;
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void) { return cudaSuccess; }

cudaError_t cudaDeviceReset(void) { return cudaSuccess; }

cudaError_t cudaDriverGetVersion(int *version) { RETURN_THROUGH(version, CUDART_VERSION); }

cudaError_t cudaRuntimeGetVersion(int *version) { RETURN_THROUGH(version, CUDART_VERSION); }

#if CUDART_VERSION < 13000
cudaError_t cudaThreadSynchronize(void) { return cudaSuccess; }
#endif
