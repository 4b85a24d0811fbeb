/* A program that was written for NVIDIA's libraries. It builds as C or C++.
 * OLDER leaves out the contexts, as NPP 12 allows. LACKING calls a function that oxpp does not have. */
#include <cuda_runtime.h>
#include <npp.h>
#include <string.h>

#include "../check.h"
#include "undeclared.h"

#ifdef OLDER
#define NPP(function, ...) function(__VA_ARGS__)
#define UNDECLARED nppsInitializeRectangle_8u
#else
#define NPP(function, ...) function##_Ctx(__VA_ARGS__, context)
#define UNDECLARED nppsInitializeRectangle_8u_Ctx
#endif

enum { WIDTH = 70, HEIGHT = 9 };

static NppStreamContext context_of(cudaStream_t stream) {
    NppStreamContext context;
    struct cudaDeviceProp device;
    memset(&context, 0, sizeof context);
    CHECK(cudaGetDeviceProperties(&device, 0) == cudaSuccess && device.name[0] && device.multiProcessorCount > 0);
#ifdef OLDER
    CHECK(nppGetStream() == NULL && nppSetStream(stream) == NPP_SUCCESS && nppGetStream() == stream);
    CHECK(nppGetStreamContext(&context) == NPP_SUCCESS && context.hStream == stream);
    CHECK(nppGetGpuName()[0] && nppGetGpuNumSMs() > 0 && nppGetGpuNumSMs() == context.nMultiProcessorCount);
    CHECK((int)nppGetStreamNumSMs() == nppGetGpuNumSMs() && (int)nppGetStreamMaxThreadsPerSM() == nppGetMaxThreadsPerSM());
    CHECK(nppGetMaxThreadsPerBlock() == device.maxThreadsPerBlock && nppGetMaxThreadsPerSM() == device.maxThreadsPerMultiProcessor);
    CHECK(context.nCudaDevAttrComputeCapabilityMajor == device.major && context.nSharedMemPerBlock == device.sharedMemPerBlock);
#else
    context.hStream = stream;
#endif
    return context;
}

int main(void) {
    const NppiSize size = {WIDTH, HEIGHT};
    const Npp8u offsets[3] = {10, 20, 30};
    Npp8u levels[HEIGHT][WIDTH], results[HEIGHT][WIDTH], *grey, *scratch, *colour;
    cudaStream_t stream;
    cudaEvent_t start, stop;
    size_t pitch;
    int step, x, y;
    float milliseconds = -1;
    for (y = 0; y < HEIGHT; ++y)
        for (x = 0; x < WIDTH; ++x) levels[y][x] = (Npp8u)(3 * x + y);

    CHECK(nppGetLibVersion()->major >= 11 && nppGetLibVersion()->major <= 13);
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
    CHECK(cudaEventCreate(&start) == cudaSuccess && cudaEventCreate(&stop) == cudaSuccess);
    const NppStreamContext context = context_of(stream);
    CHECK(cudaMallocPitch((void **)&grey, &pitch, WIDTH, HEIGHT) == cudaSuccess);
    CHECK((colour = nppiMalloc_8u_C3(WIDTH, HEIGHT, &step)) != NULL && (scratch = nppsMalloc_8u(100000)) != NULL);
    CHECK((size_t)colour % 256 == 0 && (size_t)scratch % 256 == 0);
    CHECK(cudaMemsetAsync(scratch, 1, 100000, stream) == cudaSuccess);

    CHECK(cudaEventRecord(start, stream) == cudaSuccess);
    CHECK(cudaMemcpy2DAsync(grey, pitch, levels, WIDTH, WIDTH, HEIGHT, cudaMemcpyHostToDevice, context.hStream) == cudaSuccess);
    CHECK(NPP(nppiDup_8u_C1C3R, grey, (int)pitch, colour, step, size) == NPP_SUCCESS);
    CHECK(NPP(nppiAddC_8u_C3IRSfs, offsets, colour, step, size, 0) == NPP_SUCCESS);
    CHECK(NPP(nppiRGBToGray_8u_C3C1R, colour, step, grey, (int)pitch, size) == NPP_SUCCESS);
    CHECK(NPP(nppiThreshold_GT_8u_C1IR, grey, (int)pitch, size, 200) == NPP_SUCCESS);
    CHECK(NPP(nppiNot_8u_C1IR, NULL, (int)pitch, size) == NPP_NULL_POINTER_ERROR);
    CHECK(cudaMemcpy2DAsync(results, WIDTH, grey, pitch, WIDTH, HEIGHT, cudaMemcpyDeviceToHost, stream) == cudaSuccess);
    CHECK(cudaEventRecord(stop, stream) == cudaSuccess && cudaEventSynchronize(stop) == cudaSuccess);
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop) == cudaSuccess && milliseconds > 0);
    /* The offsets weigh 18.15. */
    for (y = 0; y < HEIGHT; ++y)
        for (x = 0; x < WIDTH; ++x) CHECK(results[y][x] == (levels[y][x] > 182 ? 200 : levels[y][x] + 18));

#ifdef LACKING
    for (x = 0; x < 2; ++x) CHECK(UNDECLARED() == NPP_NOT_IMPLEMENTED_ERROR);
#endif

    /* Programs mix these. */
    CHECK(cudaFree(colour) == cudaSuccess);
    nppiFree(grey);
    CHECK(cudaFree(grey) == cudaErrorInvalidValue && cudaGetLastError() == cudaErrorInvalidValue);
    nppsFree(scratch);
    CHECK(cudaEventDestroy(start) == cudaSuccess && cudaEventDestroy(stop) == cudaSuccess);
    CHECK(cudaStreamDestroy(stream) == cudaSuccess && cudaGetLastError() == cudaSuccess);
    puts("right");
    return 0;
}
