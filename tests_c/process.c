/* The library in a process that forks, unloads it, or flushes denormals.
 * usage: process liboxpp.so */
#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <fenv.h>
#include <oxpp.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

#include "check.h"

enum { SIDE = 1500, STEP = sizeof(float) * SIDE, FORKS = 20, DEADLINE_SECONDS = 60 };

static const NppiSize size = {SIDE, SIDE};
static const NppStreamContext ctx;
static __typeof__(nppiSqr_32f_C1R_Ctx) *square;
static float src[SIDE * SIDE], dst[SIDE * SIDE];

static void *load(const char *path) {
    void *library = dlopen(path, RTLD_NOW), *symbol = library ? dlsym(library, "nppiSqr_32f_C1R_Ctx") : NULL;
    CHECK(symbol);
    memcpy(&square, &symbol, sizeof symbol);
    return library;
}

/* Large enough to be shared among threads. */
static void check_square(float value, float expected) {
    for (int i = 0; i < COUNT(src); ++i) src[i] = value;
    CHECK(square(src, STEP, dst, STEP, size, ctx) == NPP_SUCCESS);
    for (int i = 0; i < COUNT(dst); ++i) CHECK(!memcmp(&dst[i], &expected, sizeof expected));
}

static void test_float_modes(void) {
    fenv_t original;
    fegetenv(&original);
    fesetround(FE_UPWARD);
#ifdef __SSE__
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
#endif
    check_square(0x1p-70f, 0x1p-140f);
    check_square(0x1.000002p0f, 0x1.000004p0f);
#ifdef __SSE__
    CHECK(_MM_GET_FLUSH_ZERO_MODE() == _MM_FLUSH_ZERO_ON && _MM_GET_ROUNDING_MODE() == _MM_ROUND_UP);
#endif
    fesetenv(&original);
}

static void test_fork(void) {
    const pid_t child = fork();
    alarm(DEADLINE_SECONDS);
    check_square(3, 9);
    if (child == 0) _exit(0);
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* A pipe, since C99 has no atomics. */
static int is_told(int pipe_end) { return poll(&(struct pollfd){pipe_end, POLLIN, 0}, 1, 0) == 1; }

static void *square_until_told(void *pipe_end) {
    static float own[SIDE * SIDE];
    while (!is_told(*(int *)pipe_end)) CHECK(square(own, STEP, own, STEP, size, ctx) == NPP_SUCCESS);
    return NULL;
}

/* The child inherits the pool in mid-call, without its threads. */
static void test_fork_during_calls(void) {
    int ends[2];
    pthread_t thread;
    CHECK(pipe(ends) == 0 && pthread_create(&thread, NULL, square_until_told, ends) == 0);
    for (int round = 0; round < FORKS; ++round) test_fork();
    CHECK(write(ends[1], "", 1) == 1 && pthread_join(thread, NULL) == 0);
}

/* The thread's message is freed as it ends, by code that must still be there. No pool exists yet to keep it. */
static void *fail_and_unload(void *library) {
    CHECK(square(NULL, STEP, dst, STEP, size, ctx) == NPP_NULL_POINTER_ERROR);
    CHECK(dlclose(library) == 0);
    return NULL;
}

static void test_thread_that_outlives_the_library(const char *path) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, fail_and_unload, load(path)) == 0 && pthread_join(thread, NULL) == 0);
}

#define CALL(library, name, ...) (__extension__(__typeof__(name) *)dlsym(library, #name))(__VA_ARGS__)

/* On a GPU, the kernel may not even have started as the library goes. */
static void test_unloading_with_work_queued(void *library, const char *path) {
    int step;
    float last, *image = CALL(library, nppiMalloc_32f_C1, SIDE, SIDE, &step);
    CHECK(CALL(library, nppiSet_32f_C1R_Ctx, 3, image, step, size, ctx) == NPP_SUCCESS);
    CHECK(square(image, step, image, step, size, ctx) == NPP_SUCCESS && dlclose(library) == 0);
    library = load(path);
    CHECK(square(image, step, image, step, size, ctx) == NPP_SUCCESS);
    CHECK(CALL(library, oxppCopy2D, image + SIDE - 1, step, &last, 4, 4, 1, ctx) == NPP_SUCCESS && last == 81);
    CALL(library, nppiFree, image);
}

/* A resize keeps its plan, which a library that was unloaded and loaded again would have lost. */
static void test_plans_outlast_dlclose(const char *path) {
    static Npp8u from[16][16], to[9][9];
    const NppiRect all = {0, 0, 16, 16}, smaller = {0, 0, 9, 9};
    const NppiSize from_size = {16, 16}, to_size = {9, 9};
    int status;
    if (fork() == 0) {
        void *library = load(path);
        CHECK(CALL(library, nppiResize_8u_C1R_Ctx, from[0], 16, from_size, all, to[0], 9, to_size, smaller,
                   NPPI_INTER_CUBIC, ctx) == NPP_SUCCESS);
        _exit(dlclose(library) != 0 || !dlopen(path, RTLD_NOW | RTLD_NOLOAD));
    }
    CHECK(wait(&status) > 0 && status == 0);
}

int main(int argc, char **argv) {
    CHECK(argc == 2 && setenv("OXPP_NUM_THREADS", "4", 1) == 0);
    test_plans_outlast_dlclose(argv[1]);
    test_thread_that_outlives_the_library(argv[1]);
    void *library = load(argv[1]);
    test_float_modes();
    test_fork();
    test_fork_during_calls();
    /* The threads are still looking for work as the library goes. */
    for (int round = 0; round < 5; ++round) {
        const struct timespec pause = {0, 10000000};
        check_square(4, 16);
        CHECK(dlclose(library) == 0);
        nanosleep(&pause, NULL);
        library = load(argv[1]);
    }
    test_unloading_with_work_queued(library, argv[1]);
    puts("process: passed");
    return 0;
}
