/* A libcuda.so.1 that no kernel can run on. Its "device memory" cannot be touched, as a GPU's cannot.
 *   -DINIT_CODE=n  cuInit and everything else fail with that code
 *   -DVERSION=n    what cuDriverGetVersion gives
 *   -DCUDA_11      the entry points that came with CUDA 12 are missing
 *   -DMAJOR=n      the GPU's compute capability
 *   -DPLATFORMS    the GPU reads ordinary host memory, and launches seem to succeed */
#define _DEFAULT_SOURCE
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>

#include "mock.h"

#ifndef PLATFORMS
#define PLATFORMS 0
#endif
#ifndef INIT_CODE
#define INIT_CODE 0
#endif
#ifndef VERSION
#define VERSION 99000
#endif
#ifndef MAJOR
#define MAJOR 9
#endif

enum { NOT_INITIALIZED = 3, STUB_LIBRARY = 34, NO_DEVICE = 100, INVALID_IMAGE = 200, NOT_SUPPORTED = 801 };
enum { MEMORY_TYPE = 2, DEVICE_MEMORY = 2, COMPUTE_MAJOR = 75, PAGEABLE_ACCESS = 88, ARENA_BYTES = 1 << 20 };

Mock mock;
static char *arena;
static void *current, *before_push;

static int readiness(void) { return INIT_CODE ? INIT_CODE : arena ? 0 : NOT_INITIALIZED; }

/* An entry point that does `work` once cuInit has succeeded. */
#define ENTRY(declaration, work)             \
    int declaration {                        \
        if (readiness()) return readiness(); \
        work;                                \
        return 0;                            \
    }
/* One that ignores its arguments. */
#define ANSWERS(name, code) ENTRY(name(void), return code)

int cuInit(void) {
    if (!INIT_CODE && !arena) arena = mmap(NULL, ARENA_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return INIT_CODE;
}

/* The toolkit's stub names no error, not even its own. */
int cuGetErrorName(int code, const char **name) {
    if (INIT_CODE == STUB_LIBRARY) return INIT_CODE;
    *name = code == NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : "CUDA_ERROR_OF_THE_MOCK";
    return 0;
}

int cuPointerGetAttributes(unsigned count, const int *attributes, void **places, const char *pointer) {
    if (readiness()) return readiness();
    for (unsigned i = 0; i < count; ++i)
        if (attributes[i] == MEMORY_TYPE) *(int *)places[i] = (size_t)(pointer - arena) < ARENA_BYTES ? DEVICE_MEMORY : 0;
    return 0;
}

int cuDriverGetVersion(int *version) { return *version = VERSION, 0; }

int cuStreamSynchronize(void *stream) {
    ++mock.waits, mock.waited_for = stream;
    if (mock.late_byte) *mock.late_byte = mock.late_value;
    return readiness();
}

ENTRY(cuDeviceGetName(char *name), strcpy(name, "Mock"))
ENTRY(cuDeviceGetAttribute(int *value, int attribute), *value = attribute == COMPUTE_MAJOR ? MAJOR : attribute == PAGEABLE_ACCESS && PLATFORMS)
ENTRY(cuDevicePrimaryCtxRetain(void **context), *context = &current)
ENTRY(cuCtxGetCurrent(void **context), *context = current)
ENTRY(cuCtxSetCurrent(void *context), current = context)
ENTRY(cuCtxGetDevice(int *device), *device = 0)
ENTRY(cuCtxPushCurrent_v2(void *context), (before_push = current, current = context))
ENTRY(cuCtxPopCurrent_v2(void), current = before_push)
ENTRY(cuStreamGetCtx(void *stream, void **context), if (stream == mock.green) return NOT_SUPPORTED; *context = &current)
ENTRY(cuStreamGetGreenCtx(void *stream, void **green), *green = stream == mock.green ? stream : NULL)
ENTRY(cuCtxFromGreenCtx(void **context), *context = &mock.green)
ENTRY(cuStreamIsCapturing(void *stream, int *status), *status = stream && stream == mock.captured)
ENTRY(cuMemAlloc_v2(void **data), (*data = arena + ARENA_BYTES / 2, ++mock.allocations))
ENTRY(cuMemcpy2DAsync_v2(void), ++mock.copies)
ENTRY(cuMemAllocPitch_v2(void **data, size_t *pitch, size_t row_bytes), (*data = arena, *pitch = row_bytes))
ENTRY(cuMemHostAlloc(void **data), *data = arena)

ANSWERS(cuCtxGetApiVersion, 0)
ANSWERS(cuCtxSynchronize, 0)
ANSWERS(cuCtxGetId, 0)
ANSWERS(cuEventCreate, 0)
ANSWERS(cuEventRecord, 0)
ANSWERS(cuStreamWaitEvent, 0)
ANSWERS(cuStreamGetCaptureInfo_v2, 0)
ANSWERS(cuMemFree_v2, 0)
#ifndef CUDA_11
ANSWERS(cuLibraryLoadData, PLATFORMS ? 0 : INVALID_IMAGE)
ENTRY(cuLibraryGetKernel(void **kernel), *kernel = &mock)
ENTRY(cuLaunchKernelEx(void), (++mock.launches, mock.launched_in = current))
#endif
