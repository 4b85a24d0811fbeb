/* With a driver that is missing or unusable, host calls work, and whatever needs the GPU says why it cannot have it.
 * usage: unusable absent|present REASON, for whether there is a GPU, and a part of the message */
#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <oxpp.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../check.h"

enum { SIDE = 4 };

static const NppStreamContext ctx;
static const NppiSize size = {SIDE, SIDE};
static const char *reason;

static int says(const char *part) {
    if (!strstr(oxppGetLastErrorMessage(), part)) fprintf(stderr, "the message is: %s\n", oxppGetLastErrorMessage());
    return strstr(oxppGetLastErrorMessage(), part) != NULL;
}

/* A build without nvcc has that reason before any other. */
static int says_why(void) { return strstr(oxppGetLastErrorMessage(), "without nvcc") || says(reason); }

static void check_host_calls(void) {
    int step;
    NppStreamContext filled;
    CHECK(oxppGetDefaultMemory() == OXPP_MEMORY_HOST && !strcmp(nppGetGpuName(), "CPU"));
    CHECK(nppGetStreamContext(&filled) == NPP_SUCCESS);
    Npp8u *image = nppiMalloc_8u_C1(SIDE, SIDE, &step);
    CHECK(image && nppiSet_8u_C1R_Ctx(7, image, step, size, filled) == NPP_SUCCESS);
    CHECK(nppiSqr_8u_C1IRSfs_Ctx(image, step, size, 0, ctx) == NPP_SUCCESS);
    CHECK(oxppSynchronize(ctx) == NPP_SUCCESS);
    CHECK(image[0] == 49 && image[(SIDE - 1) * (step + 1)] == 49);
    nppiFree(image);
}

static void check_no_allocation(OxppMemory memory) {
    int step;
    void *image = &step;
    CHECK(oxppMalloc2D(&image, &step, SIDE, SIDE, 1, memory) == OXPP_NO_GPU_ERROR && !image && says(reason));
}

/* What a program gets by its own calls of CUDA, or NULL. */
static Npp8u *own_device_memory(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *data;
    if (!driver) return NULL;
    void *symbols[] = {dlsym(driver, "cuInit"), dlsym(driver, "cuMemAlloc_v2")};
    int (*initialise)(unsigned), (*allocate)(void **, size_t);
    memcpy(&initialise, &symbols[0], sizeof initialise);
    memcpy(&allocate, &symbols[1], sizeof allocate);
    return initialise(0) == 0 && allocate(&data, SIDE * SIDE) == 0 ? data : NULL;
}

/* A program that uses CUDA must not be handed host memory, nor its own memory be given to the CPU. */
static void check_no_memory_is_mistaken(void) {
    int step, status;
    if (fork() == 0) {
        CHECK(setenv("OXPP_BACKEND", "CPU\r", 1) == 0);
        check_host_calls();
        _exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
    CHECK(!nppiMalloc_8u_C1(SIDE, SIDE, &step) && says(reason) && says("OXPP_BACKEND=cpu"));
    CHECK(!nppsMalloc_8u(SIDE) && says(reason) && says("OXPP_BACKEND=cpu"));
    check_no_allocation(OXPP_MEMORY_AUTO);
    Npp8u *own = own_device_memory(), on_host[SIDE * SIDE] = {0};
    CHECK(!own || (nppiNot_8u_C1IR_Ctx(own, SIDE, size, ctx) == OXPP_NO_GPU_ERROR && says(reason)));
    CHECK(nppiNot_8u_C1IR_Ctx(on_host, SIDE, size, ctx) == NPP_SUCCESS && on_host[0] == 255);
}

int main(int argc, char **argv) {
    CHECK(argc == 3 && unsetenv("OXPP_BACKEND") == 0);
    reason = argv[2];
    CHECK(!oxppGetGpuName() && says_why());
    printf("unusable: %s\n", oxppGetLastErrorMessage());
    const int has_kernels = !strstr(oxppGetLastErrorMessage(), "without nvcc");
    if (!strcmp(argv[1], "absent")) {
        check_host_calls();
        check_no_allocation(OXPP_MEMORY_DEVICE);
        check_no_allocation(OXPP_MEMORY_PINNED);
    } else if (has_kernels) {
        check_no_memory_is_mistaken();
    }
    return 0;
}
