/* With a driver that is missing or unusable, host calls work, and whatever needs the GPU says why it cannot have it.
 * usage: unusable REASON, where REASON is a part of the message */
#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <oxpp.h>
#include <string.h>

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

int main(int argc, char **argv) {
    CHECK(argc == 2 && unsetenv("OXPP_BACKEND") == 0);
    reason = argv[1];
    check_host_calls();
    CHECK(!oxppGetGpuName() && says_why());
    printf("unusable: %s\n", oxppGetLastErrorMessage());
    if (!own_device_memory()) {
        check_no_allocation(OXPP_MEMORY_DEVICE);
        check_no_allocation(OXPP_MEMORY_PINNED);
    }
    check_host_calls();
    return 0;
}
