/* What nvcc's generated code calls at start-up and around a launch. These succeed, so that a program which has
 * kernels runs until it launches one. The launch itself is unsupported. */
#include "internal.h"

#define IGNORED(name) \
    cudaError_t name(void) { return cudaSuccess; }

void **__cudaRegisterFatBinary(void) {
    static void *handle;
    return &handle;
}

IGNORED(__cudaRegisterFatBinaryEnd)
IGNORED(__cudaUnregisterFatBinary)
IGNORED(__cudaRegisterFunction)
IGNORED(__cudaRegisterVar)
IGNORED(__cudaRegisterHostVar)
IGNORED(__cudaRegisterTexture)
IGNORED(__cudaRegisterSurface)
IGNORED(__cudaRegisterUnifiedTable)
IGNORED(__cudaPushCallConfiguration)
IGNORED(__cudaPopCallConfiguration)
IGNORED(__cudaGetKernel)
IGNORED(cudaProfilerStart)
IGNORED(cudaProfilerStop)
