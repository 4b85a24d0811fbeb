/* A million calls, good and refused, leave the heap, the threads and the open files as they were. */
#define _POSIX_C_SOURCE 200809L
#include <dirent.h>
#include <malloc.h>
#include <oxpp.h>
#include <pthread.h>
#include <time.h>

#include "check.h"

/* The smallest block, lost once in each of the rarest calls, comes to twice the slack. */
enum { CALLS = 1000000, RARE_CALLS = 2048, SLACK_BYTES = 32 << 10, POOL_THREADS = 3 };
enum { SIDE = 8, LARGE_SIDE = 1500, STEP = 4 * SIDE };

static const NppStreamContext ctx;
static const NppiSize size = {SIDE, SIDE};
static const NppiPoint corner;
static Npp8u src[SIDE * STEP], dst[SIDE * STEP], large[LARGE_SIDE * LARGE_SIDE], scratch[64 << 10];
static long calls;

#define GOOD(call) CHECK(++calls && (call) == NPP_SUCCESS)
#define REFUSED(call) CHECK(++calls && (call) < 0)

static void good_calls(void) {
    const NppiSize window = {3, 3}, half = {SIDE / 2, SIDE / 2};
    const NppiRect whole = {0, 0, SIDE, SIDE}, part = {0, 0, SIDE / 2, SIDE / 2};
    const NppiBorderType border = NPP_BORDER_MIRROR;
    const Npp32s taps[9] = {1, 2, 1, 0, 3, 0, 1, 2, 1}, levels[] = {0, 9, 256};
    const double turn[2][3] = {{1, 0.1, 0}, {-0.1, 1, 0}};
    Npp32s counts[(SIDE + 1) * (SIDE + 1)];
    Npp64f sum;
    Npp32f similarity;
    GOOD(nppiAdd_8u_C1IRSfs_Ctx(src, STEP, dst, STEP, size, 1, ctx));
    GOOD(nppiRGBToYUV_8u_C3R_Ctx(src, STEP, dst, STEP, size, ctx));
    GOOD(nppiLUT_Linear_8u_C1R_Ctx(src, STEP, dst, STEP, size, taps, levels, COUNT(levels), ctx));
    GOOD(nppiTranspose_8u_C1R_Ctx(src, STEP, dst, STEP, size, ctx));
    GOOD(nppiFilterRowBorder_8u_C1R_Ctx(src, STEP, size, corner, dst, STEP, size, taps, 3, 1, 4, border, ctx));
    GOOD(nppiFilterBorder_8u_C1R_Ctx(src, STEP, size, corner, dst, STEP, size, taps, window, corner, 11, border, ctx));
    GOOD(nppiFilterMedianBorder_8u_C1R_Ctx(src, STEP, size, corner, dst, STEP, size, window, corner, NULL, border,
                                           ctx));
    GOOD(nppiResize_8u_C1R_Ctx(src, STEP, size, whole, dst, STEP, half, part, NPPI_INTER_LINEAR, ctx));
    GOOD(nppiWarpAffine_8u_C1R_Ctx(src, size, STEP, whole, dst, STEP, whole, turn, NPPI_INTER_LINEAR, ctx));
    GOOD(nppiSum_8u_C1R_Ctx(src, STEP, size, scratch, &sum, ctx));
    GOOD(nppiHistogramEven_8u_C1R_Ctx(src, STEP, size, counts, 9, 0, 256, scratch, ctx));
    GOOD(nppiIntegral_8u32s_C1R_Ctx(src, STEP, counts, sizeof *counts * (SIDE + 1), size, 0, ctx));
    GOOD(nppiSSIM_8u_C1R_Ctx(src, STEP, dst, STEP, size, &similarity, scratch, ctx));

    int step;
    Npp8u *image = nppiMalloc_8u_C3(SIDE, SIDE, &step);
    CHECK(image);
    GOOD(oxppCopy2D(src, STEP, image, step, 3 * SIDE, SIDE, ctx));
    nppiFree(image);
}

static void *refused_calls(void *unused) {
    const NppiSize absurd = {1 << 30, 3};
    void *image;
    int step;
    REFUSED(nppiNot_8u_C1IR_Ctx(NULL, STEP, size, ctx));
    REFUSED(nppiRGBToYUV_8u_C3R_Ctx(src, 1, dst, STEP, size, ctx));
    REFUSED(nppiFilterBox_8u_C1R_Ctx(src, STEP, dst, STEP, size, absurd, corner, ctx));
    REFUSED(nppiMirror_8u_C1R_Ctx(src, STEP, dst, STEP, size, (NppiAxis)99, ctx));
    REFUSED(oxppMalloc2D(&image, &step, absurd.width, absurd.height, 4, OXPP_MEMORY_HOST));
    return unused;
}

/* A call that the pool shares, and a thread that ends with a message to free. */
static void rare_calls(void) {
    pthread_t thread;
    GOOD(nppiNot_8u_C1IR_Ctx(large, LARGE_SIDE, (NppiSize){LARGE_SIDE, LARGE_SIDE}, ctx));
    CHECK(pthread_create(&thread, NULL, refused_calls, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void make_calls(long total) {
    for (int round = 0; round < RARE_CALLS; ++round) rare_calls();
    for (calls = 0; calls < total;) {
        good_calls();
        refused_calls(NULL);
    }
}

static int entries(const char *path) {
    DIR *directory = opendir(path);
    int count = 0;
    CHECK(directory);
    for (const struct dirent *entry; (entry = readdir(directory));) count += entry->d_name[0] != '.';
    closedir(directory);
    return count;
}

static long heap_bytes(void) {
    const struct mallinfo2 heap = mallinfo2();
    return (long)(heap.uordblks + heap.hblkhd);
}

/* A pool that is replaced ends its threads in their own time. */
static void await_threads(int count) {
    const struct timespec pause = {0, 10000000};
    for (int pauses = 0; entries("/proc/self/task") != count; ++pauses) {
        CHECK(pauses < 6000);
        nanosleep(&pause, NULL);
    }
}

int main(void) {
    /* With a GPU, nppiMalloc would start the driver's own threads and files. */
    CHECK(setenv("OXPP_BACKEND", "cpu", 1) == 0);
    const int files = entries("/proc/self/fd");
    for (int threads = POOL_THREADS + 8; threads >= POOL_THREADS; --threads) {
        GOOD(oxppSetNumThreads(threads));
        rare_calls();
    }
    await_threads(POOL_THREADS);

    make_calls(CALLS / 100);
    const long heap = heap_bytes();
    make_calls(CALLS);
    const long growth = heap_bytes() - heap;
    printf("leaks: the heap grew by %ld bytes in %ld calls\n", growth, calls);
    CHECK(growth < SLACK_BYTES);
    CHECK(entries("/proc/self/fd") == files);
    await_threads(POOL_THREADS);
    return 0;
}
