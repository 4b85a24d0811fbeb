/* When memory runs out, a call gives its right result, or a status and nothing else. */
#define _GNU_SOURCE
#include <malloc.h>
#include <oxpp.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

enum { WIDTH = 3000, HEIGHT = 400, STEP = WIDTH * sizeof(float), BYTES = STEP * HEIGHT, CALLS = 14, REFUSED = 2 };

static const NppiSize size = {WIDTH, HEIGHT};
static const NppiRect whole = {0, 0, WIDTH, HEIGHT};
static const NppiPoint origin;
static const NppStreamContext ctx;
static float src[WIDTH * HEIGHT], dst[WIDTH * HEIGHT], *wanted;
static Npp8u ones[1 << 20], buffer[1 << 20];

static NppStatus call(int which) {
    const Npp8u *bytes = (const Npp8u *)src;
    Npp8u *out = (Npp8u *)dst;
    const NppiSize strip = {WIDTH, 8}, corner = {64, 64}, three = {3, 3};
    const NppiPoint one = {1, 1};
    const NppiBorderType edge = NPP_BORDER_REPLICATE;
    switch (which) {
    case 0: return nppiMorphOpenBorder_32f_C1R_Ctx(src, STEP, size, origin, dst, STEP, corner, ones, three, one, buffer, NPP_BORDER_MIRROR, ctx);
    case 1: return nppiMorphOpenBorder_32f_C1R_Ctx(src, STEP, size, origin, dst, STEP, corner, ones, three, one, buffer, NPP_BORDER_WRAP, ctx);
    case 2: return nppiAddC_32f_C1IR_Ctx(1, dst, STEP, size, ctx);
    case 3: return nppiFilterBoxBorder_32f_C1R_Ctx(src, STEP, size, origin, dst, STEP, (NppiSize){WIDTH, 64}, (NppiSize){301, 301}, one, edge, ctx);
    case 4: return nppiFilterGaussBorder_32f_C1R_Ctx(dst, STEP, size, origin, dst, STEP, size, NPP_MASK_SIZE_5_X_5, edge, ctx);
    case 5: return nppiFilterBorder_32f_C1R_Ctx(src, STEP, size, origin, dst, STEP, size, src, three, one, edge, ctx);
    case 6: return nppiResize_32f_C1R_Ctx(src, STEP, size, whole, dst, STEP, size, (NppiRect){0, 0, 2900, 390}, NPPI_INTER_LANCZOS, ctx);
    case 7: return oxppResize_8u_C3R_Ctx(bytes, STEP, size, out, STEP, (NppiSize){3900, 100}, OXPP_CONVENTION_PILLOW, NPPI_INTER_CUBIC, ctx);
    case 8: return nppiFilterMedianBorder_16u_C1R_Ctx((const Npp16u *)src, STEP, size, origin, (Npp16u *)dst, STEP, strip, (NppiSize){21, 301}, one, buffer, edge, ctx);
    case 9: return nppiDilateBorder_8u_C1R_Ctx(bytes, STEP, size, origin, out, STEP, corner, ones, (NppiSize){300, 300}, one, edge, ctx);
    case 10: return nppiFilterCannyBorder_8u_C1R_Ctx(bytes, STEP, size, origin, out, STEP, size, NPP_FILTER_SOBEL, NPP_MASK_SIZE_3_X_3, 50, 700, nppiNormL2, edge, NULL, ctx);
    case 11: return nppiHistogramEven_16u_C1R_Ctx((const Npp16u *)src, STEP, size, (Npp32s *)dst, 60001, 0, 60000, buffer, ctx);
    case 12: return nppiFilterGaussPyramidLayerDownBorder_32f_C1R_Ctx(src, STEP, size, origin, dst, STEP, (NppiSize){1500, 200}, 2, 31, src, edge, ctx);
    default: return nppiMirror_32f_C1R_Ctx(dst, STEP, dst, STEP, size, NPP_BOTH_AXIS, ctx);
    }
}

/* Lets the address space grow by that much. With nothing, it also takes what the allocator has in hand. */
static void leave_only(long bytes) {
    long pages;
    FILE *status = fopen("/proc/self/statm", "r");
    CHECK(status && fscanf(status, "%ld", &pages) == 1);
    const struct rlimit limit = {pages * getpagesize() + bytes, pages * getpagesize() + bytes};
    CHECK(!setrlimit(RLIMIT_AS, &limit));
    for (size_t piece = 1 << 16; bytes == 0 && piece >= 8; piece /= 2) {
        void *volatile taken;
        do taken = malloc(piece);
        while (taken);
    }
}

/* In a process of its own. Without a limit, it records the right result. */
static int outcome(int which, int threads, long headroom) {
    const pid_t child = fork();
    int ending;
    if (child == 0) {
        /* The threads start, and the driver is looked for, while there is memory. */
        CHECK(!oxppSetNumThreads(threads) && !nppiCopy_32f_C1R_Ctx(src, STEP, dst, STEP, size, ctx) && !usleep(2000));
        if (headroom >= 0) leave_only(headroom);
        const NppStatus status = call(which);
        if (headroom < 0) memcpy(wanted, dst, BYTES);
        if (status == NPP_SUCCESS) _exit(memcmp(dst, wanted, BYTES) != 0);
        CHECK(status == NPP_MEMORY_ALLOCATION_ERR && strstr(oxppGetLastErrorMessage(), "cannot allocate"));
        _exit(memcmp(dst, src, BYTES) ? 1 : REFUSED);
    }
    CHECK(waitpid(child, &ending, 0) == child);
    if (!WIFEXITED(ending) || WEXITSTATUS(ending) == 1) fprintf(stderr, "call %d on %d threads with %ld bytes ended with %#x\n", which, threads, headroom, ending);
    CHECK(WIFEXITED(ending) && WEXITSTATUS(ending) != 1);
    return WEXITSTATUS(ending);
}

int main(void) {
    wanted = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    /* Otherwise each thread's arena would be a store of address space. */
    CHECK(wanted != MAP_FAILED && mallopt(M_ARENA_MAX, 1));
    for (int i = 0; i < COUNT(src); ++i) src[i] = rand() / (float)RAND_MAX;
    memset(ones, 1, sizeof ones);
    int refusals = 0;
    for (int which = 0; which < CALLS; ++which) {
        CHECK(!outcome(which, 1, -1));
        for (int threads = 1; threads <= 3; threads += 2) {
            for (long headroom = 0; outcome(which, threads, headroom) == REFUSED; headroom += headroom / 2 + (64 << 10), ++refusals)
                /* The first three need no more memory than a corner of the image would. */
                CHECK(which > 2 && headroom < 256 << 20);
        }
    }
    CHECK(refusals >= CALLS);
    printf("exhaustion: passed, with %d refusals\n", refusals);
    return 0;
}
