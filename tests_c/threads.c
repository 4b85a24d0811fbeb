/* Many threads in the CPU back end at once, each with its own images, taps and failures. */
#define _POSIX_C_SOURCE 200809L
#include <oxpp.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

enum { THREADS = 32, ROUNDS = 6, TAPS = 5, DIVISOR = 97, DEADLINE_SECONDS = 300 };

static const NppStreamContext ctx;
static const NppiPoint corner;
static pthread_barrier_t barrier;

typedef struct {
    int index;
    NppiSize size;
    Npp32s taps[TAPS * TAPS];
    Npp8u *src, *dst, *scratch;
    Npp64u digest_alone;
} Caller;

static size_t pixels(const Caller *caller) { return (size_t)caller->size.width * caller->size.height; }

/* Every fourth image is large enough for its calls to share the library's own threads. */
static Caller make_caller(int index) {
    const int side = index % 4 ? 40 + 7 * index : 1100;
    Caller caller = {.index = index, .size = {side + index, side}};
    size_t reduction_bytes, similarity_bytes;
    CHECK(nppiSumGetBufferHostSize_8u_C1R_Ctx(caller.size, &reduction_bytes, ctx) == NPP_SUCCESS);
    CHECK(nppiSSIMGetBufferHostSize_8u_C1R_Ctx(caller.size, &similarity_bytes, ctx) == NPP_SUCCESS);
    caller.scratch = malloc(reduction_bytes + similarity_bytes);
    caller.src = malloc(pixels(&caller));
    caller.dst = malloc(pixels(&caller));
    CHECK(caller.scratch && caller.src && caller.dst);
    for (int i = 0; i < COUNT(caller.taps); ++i) caller.taps[i] = rand() % 8;
    caller.taps[0] = index;
    for (size_t i = 0; i < pixels(&caller); ++i) caller.src[i] = (Npp8u)rand();
    return caller;
}

static void absorb(Npp64u *digest, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; ++i) *digest = *digest * 31 + ((const Npp8u *)bytes)[i];
}

static void check_row_filter(const Caller *caller) {
    const int width = caller->size.width;
    for (size_t at = TAPS - 1; at < (size_t)width; ++at) {
        int sum = 0;
        for (int i = 0; i < TAPS; ++i) sum += caller->taps[i] * caller->src[at - i];
        CHECK(caller->dst[at] == sum / DIVISOR);
    }
}

/* One call of each loop, with settings that no other caller has. */
static Npp64u digest_of_calls(const Caller *caller) {
    const NppiSize size = caller->size, window = {TAPS, TAPS}, smaller = {size.width * 2 / 3, size.height / 2};
    const NppiRect whole = {0, 0, size.width, size.height}, part = {0, 0, smaller.width, smaller.height};
    const NppiPoint anchor = {caller->index % TAPS, 1};
    const NppiBorderType border = NPP_BORDER_REPLICATE;
    const Npp32s levels[] = {0, 100 + caller->index, 256}, values[] = {caller->index, 200, 20};
    const double turn[2][3] = {{1, 0.01 * caller->index, 0}, {-0.02, 1, 3}};
    const int step = size.width;
    const Npp8u *src = caller->src;
    Npp8u *dst = caller->dst;
    Npp64u digest = 0;
#define DRAWS(call) CHECK((call) == NPP_SUCCESS); absorb(&digest, dst, pixels(caller))
    DRAWS(nppiFilterRowBorder_8u_C1R_Ctx(src, step, size, corner, dst, step, size, caller->taps, TAPS, 0, DIVISOR,
                                         border, ctx));
    check_row_filter(caller);
    DRAWS(nppiFilterBorder_8u_C1R_Ctx(src, step, size, corner, dst, step, size, caller->taps, window, anchor, DIVISOR,
                                      border, ctx));
    DRAWS(nppiFilterMedianBorder_8u_C1R_Ctx(src, step, size, corner, dst, step, size, window, anchor, NULL, border,
                                            ctx));
    DRAWS(nppiTranspose_8u_C1R_Ctx(src, step, dst, size.height, size, ctx));
    DRAWS(nppiLUT_Linear_8u_C1R_Ctx(src, step, dst, step, size, values, levels, COUNT(levels), ctx));
    DRAWS(nppiRGBToHSV_8u_C3R_Ctx(src, step, dst, step, (NppiSize){size.width / 3, size.height}, ctx));
    DRAWS(nppiResize_8u_C1R_Ctx(src, step, size, whole, dst, step, smaller, part, NPPI_INTER_CUBIC, ctx));
    DRAWS(nppiWarpAffine_8u_C1R_Ctx(src, size, step, whole, dst, step, whole, turn, NPPI_INTER_LINEAR, ctx));
    DRAWS(nppiAddC_8u_C1IRSfs_Ctx((Npp8u)caller->index, dst, step, size, 0, ctx));
#undef DRAWS
    Npp64f sum;
    Npp32f similarity;
    Npp32s counts[16];
    CHECK(nppiSum_8u_C1R_Ctx(dst, step, size, caller->scratch, &sum, ctx) == NPP_SUCCESS);
    CHECK(nppiSSIM_8u_C1R_Ctx(src, step, dst, step, size, &similarity, caller->scratch, ctx) == NPP_SUCCESS);
    CHECK(nppiHistogramEven_8u_C1R_Ctx(src, step, size, counts, COUNT(counts) + 1, caller->index, 256, caller->scratch,
                                       ctx) == NPP_SUCCESS);
    absorb(&digest, &sum, sizeof sum);
    absorb(&digest, &similarity, sizeof similarity);
    absorb(&digest, counts, sizeof counts);
    return digest;
}

/* Every thread has failed before any reads its message. */
static void check_own_message(const Caller *caller) {
    const int short_step = 1 + caller->index;
    char own[32];
    snprintf(own, sizeof own, "step of %d bytes", short_step);
    CHECK(nppiNot_8u_C1IR_Ctx(caller->dst, short_step, caller->size, ctx) == NPP_STEP_ERROR);
    const char *message = oxppGetLastErrorMessage();
    pthread_barrier_wait(&barrier);
    CHECK(strstr(message, own) && strstr(oxppGetLastErrorMessage(), own));
}

static void *work(void *argument) {
    const Caller *caller = argument;
    CHECK(!*oxppGetLastErrorMessage());
    for (int round = 0; round < ROUNDS; ++round) {
        check_own_message(caller);
        /* This replaces the library's pool while others are using it. */
        if (caller->index == THREADS / 2) CHECK(oxppSetNumThreads(2 + round % 3) == NPP_SUCCESS);
        CHECK(digest_of_calls(caller) == caller->digest_alone);
    }
    return NULL;
}

int main(void) {
    static Caller callers[THREADS];
    pthread_t threads[THREADS];
    alarm(DEADLINE_SECONDS);
    CHECK(oxppSetNumThreads(1) == NPP_SUCCESS);
    for (int i = 0; i < THREADS; ++i) {
        callers[i] = make_caller(i);
        callers[i].digest_alone = digest_of_calls(&callers[i]);
    }
    CHECK(oxppSetNumThreads(-1) < 0 && oxppSetNumThreads(4) == NPP_SUCCESS);
    CHECK(pthread_barrier_init(&barrier, NULL, THREADS) == 0);
    for (int i = 0; i < THREADS; ++i) CHECK(pthread_create(&threads[i], NULL, work, &callers[i]) == 0);
    for (int i = 0; i < THREADS; ++i) CHECK(pthread_join(threads[i], NULL) == 0);
    CHECK(strstr(oxppGetLastErrorMessage(), "oxppSetNumThreads"));
    puts("threads: passed");
    return 0;
}
