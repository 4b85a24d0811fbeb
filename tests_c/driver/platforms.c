/* With a driver (mock.c) whose GPU reads ordinary host memory, has no memory pools, and has green contexts as in CUDA 12. */
#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <oxpp.h>
#include <string.h>

#include "../check.h"
#include "mock.h"

enum { SIDE = 4 };

static const NppiSize size = {SIDE, SIDE};
static Mock *mock;

static NppStreamContext in(void *stream) {
    NppStreamContext context = {0};
    memcpy(&context.hStream, &stream, sizeof stream);
    return context;
}

int main(void) {
    Npp8u on_host[SIDE * SIDE] = {0};
    void *on_device;
    int step, stream;
    CHECK((mock = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "mock")));
    CHECK(nppiNot_8u_C1IR_Ctx(on_host, SIDE, size, in(NULL)) == NPP_SUCCESS && on_host[0] == 255 && !mock->waits);
    CHECK(oxppMalloc2D(&on_device, &step, SIDE, SIDE, 1, OXPP_MEMORY_DEVICE) == NPP_SUCCESS);

    /* The stream's earlier work fills the image when it is waited for. */
    mock->late_byte = on_host, mock->late_value = 5;
    CHECK(nppiNot_8u_C1IR_Ctx(on_host, SIDE, size, in(&stream)) == NPP_SUCCESS);
    CHECK(on_host[0] == 250 && mock->waits == 1 && mock->waited_for == &stream && !mock->launches);
    mock->late_byte = NULL;

    if (nppiNot_8u_C1R_Ctx(on_host, SIDE, on_device, step, size, in(&stream)) == OXPP_NO_KERNELS_ERROR) {
        puts("platforms: the launches are skipped, since this build has no kernels");
        return 0;
    }
    CHECK(nppiNot_8u_C1R_Ctx(on_device, step, on_host, SIDE, size, in(&stream)) == NPP_SUCCESS);
    CHECK(mock->launches == 2 && mock->waits == 1 && on_host[0] == 250);

    /* A capture cannot be waited for, and must hold the call. */
    mock->captured = &stream;
    CHECK(nppiNot_8u_C1IR_Ctx(on_host, SIDE, size, in(&stream)) == NPP_SUCCESS);
    CHECK(mock->launches == 3 && mock->waits == 1 && on_host[0] == 250);
    mock->captured = NULL;

    mock->green = &stream;
    CHECK(nppiNot_8u_C1IR_Ctx(on_device, step, size, in(&stream)) == NPP_SUCCESS);
    CHECK(mock->launches == 4 && mock->launched_in == &mock->green);
    mock->green = NULL;

    /* In place, a filter needs scratch memory. One block serves call after call, with no wait. */
    const int allocations = mock->allocations;
    for (int i = 0; i < 3; ++i)
        CHECK(!nppiErode3x3Border_8u_C1R_Ctx(on_device, step, size, (NppiPoint){0, 0}, on_device, step, size, NPP_BORDER_REPLICATE, in(&stream)));
    CHECK(mock->launches == 7 && mock->allocations == allocations + 1 && mock->waits == 1);

    /* Two halves of an image share no bytes, and need none. */
    const int copies = mock->copies;
    const NppiSize half = {SIDE / 2, SIDE};
    CHECK(!nppiErode3x3Border_8u_C1R_Ctx(on_device, step, half, (NppiPoint){0, 0}, (Npp8u *)on_device + SIDE / 2, step, half, NPP_BORDER_REPLICATE, in(&stream)));
    CHECK(mock->launches == 8 && copies == 3 && mock->copies == copies);
    puts("platforms: passed");
    return 0;
}
