/* What a call costs the host, and what its first call takes, beside NVIDIA's NPP. It needs a GPU.
 * The context is already running, and each function is timed in a fresh process. */
#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <oxpp.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A batch fits the stream's queue, so no call waits for the GPU. */
enum { SIDE = 64, BATCH = 200, BATCHES = 51 };

typedef void (*Function)(void);
static NppStreamContext ctx;
static const NppiSize size = {SIDE, SIDE};
static const NppiRect whole = {0, 0, SIDE, SIDE}, part = {0, 0, 50, 50};
static const NppiPoint origin = {0, 0};
static void *src, *dst, *scratch;
static int step;

#define CALLER(name, ...) \
    static NppStatus call_##name(Function function) { return ((__typeof__(name) *)function)(__VA_ARGS__, ctx); }
CALLER(nppiSqr_16f_C1R_Ctx, src, step, dst, step, size)
CALLER(nppiConvert_32f8u_C3R_Ctx, src, step, dst, step, size, NPP_RND_NEAR)
CALLER(nppiFilterRowBorder_8u_C1R_Ctx, src, step, size, origin, dst, step, size, src, 5, 2, 16, NPP_BORDER_REPLICATE)
CALLER(nppiFilterGaussAdvancedBorder_32f_C1R_Ctx, src, step, size, origin, dst, step, size, 17, src, NPP_BORDER_REPLICATE)
CALLER(nppiRGBToHSV_8u_C3R_Ctx, src, step, dst, step, size)
CALLER(nppiResize_8u_C3R_Ctx, src, step, size, whole, dst, step, size, part, NPPI_INTER_LINEAR)
CALLER(nppiSum_8u_C1R_Ctx, src, step, size, scratch, dst)
CALLER(nppiLabelMarkersUF_8u32u_C1R_Ctx, src, step, dst, 4 * SIDE, size, nppiNormInf, scratch)

#define ENTRY(name, library) {#name, library, call_##name, (Function)name}
static const struct {
    const char *name, *library;
    NppStatus (*call)(Function);
    Function ours;
} entries[] = {
    ENTRY(nppiSqr_16f_C1R_Ctx, "libnppial.so.13"),
    ENTRY(nppiConvert_32f8u_C3R_Ctx, "libnppidei.so.13"),
    ENTRY(nppiFilterRowBorder_8u_C1R_Ctx, "libnppif.so.13"),
    ENTRY(nppiFilterGaussAdvancedBorder_32f_C1R_Ctx, "libnppif.so.13"),
    ENTRY(nppiRGBToHSV_8u_C3R_Ctx, "libnppicc.so.13"),
    ENTRY(nppiResize_8u_C3R_Ctx, "libnppig.so.13"),
    ENTRY(nppiSum_8u_C1R_Ctx, "libnppist.so.13"),
    ENTRY(nppiLabelMarkersUF_8u32u_C1R_Ctx, "libnppif.so.13"),
};

static double now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec * 1e-3;
}

static int ascending(const void *a, const void *b) { return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b); }

static double time_us(NppStatus (*call)(Function), Function function, int calls) {
    NppStatus status = oxppSynchronize(ctx);
    const double start = now_us();
    for (int i = 0; i < calls && status == NPP_SUCCESS; ++i) status = call(function);
    if (status != NPP_SUCCESS) {
        fprintf(stderr, "a call returned %d\n", status);
        exit(1);
    }
    return (now_us() - start) / calls;
}

/* Some of NPP's functions refuse a context that does not describe the GPU. */
static void describe_gpu(void) {
    int (*attribute)(int *, int, int), shared;
    void *symbol = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuDeviceGetAttribute");
    memcpy(&attribute, &symbol, sizeof symbol);
    attribute(&ctx.nMaxThreadsPerBlock, 1, 0);
    attribute(&shared, 8, 0);
    attribute(&ctx.nMultiProcessorCount, 16, 0);
    attribute(&ctx.nMaxThreadsPerMultiProcessor, 39, 0);
    attribute(&ctx.nCudaDevAttrComputeCapabilityMajor, 75, 0);
    attribute(&ctx.nCudaDevAttrComputeCapabilityMinor, 76, 0);
    ctx.nSharedMemPerBlock = shared;
}

static void measure(int index) {
    void *library = dlopen(entries[index].library, RTLD_LAZY), *symbol = library ? dlsym(library, entries[index].name) : NULL;
    int failed = !symbol || oxppMalloc2D(&scratch, &step, 1024, 1024, 1, OXPP_MEMORY_DEVICE);
    failed = failed || oxppMalloc2D(&src, &step, SIDE, SIDE, 16, OXPP_MEMORY_DEVICE);
    if (failed || oxppMalloc2D(&dst, &step, SIDE, SIDE, 16, OXPP_MEMORY_DEVICE)) {
        fprintf(stderr, "it needs a GPU and %s. %s\n", entries[index].library, oxppGetLastErrorMessage());
        exit(1);
    }
    describe_gpu();
    Function functions[2] = {entries[index].ours};
    memcpy(&functions[1], &symbol, sizeof symbol);
    double first[2], later[2][BATCHES];
    for (int side = 0; side < 2; ++side) first[side] = time_us(entries[index].call, functions[side], 1);
    for (int i = 0; i < 2 * BATCHES; ++i) later[i % 2][i / 2] = time_us(entries[index].call, functions[i % 2], BATCH);
    for (int side = 0; side < 2; ++side) qsort(later[side], BATCHES, sizeof(double), ascending);
    printf("%s\t%.2f\t%.2f\t%.2f\t%.2f\n", entries[index].name, first[0] / 1e3, first[1] / 1e3, later[0][BATCHES / 2], later[1][BATCHES / 2]);
    exit(0);
}

int main(void) {
    puts("function\tours_first_ms\tnpp_first_ms\tours_call_us\tnpp_call_us");
    for (size_t i = 0; i < sizeof entries / sizeof *entries; ++i) {
        int status;
        fflush(stdout);
        if (fork() == 0) measure((int)i);
        if (wait(&status) < 0 || status != 0) return 1;
    }
    return 0;
}
