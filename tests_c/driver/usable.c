/* With a driver that seems to work (mock.c), host calls leave it asleep, and pointers choose the device. */
#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <oxpp.h>
#include <string.h>

#include "../check.h"

enum { SIDE = 4 };

static int driver_is_initialised(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *symbol = driver ? dlsym(driver, "cuCtxGetDevice") : NULL;
    int (*get_device)(int *), device;
    CHECK(symbol);
    memcpy(&get_device, &symbol, sizeof symbol);
    return get_device(&device) == 0;
}

int main(void) {
    const NppStreamContext ctx = {0};
    const NppiSize size = {SIDE, SIDE};
    Npp8u on_host[SIDE * SIDE] = {0};
    CHECK(nppiNot_8u_C1IR_Ctx(on_host, SIDE, size, ctx) == NPP_SUCCESS && oxppSynchronize(ctx) == NPP_SUCCESS);
    CHECK(on_host[0] == 255 && !driver_is_initialised());

    void *on_device;
    int step;
    CHECK(oxppMalloc2D(&on_device, &step, SIDE, SIDE, 1, OXPP_MEMORY_DEVICE) == NPP_SUCCESS && driver_is_initialised());
    CHECK(nppiNot_8u_C1R_Ctx(on_device, step, on_host, SIDE, size, ctx) == NPP_INVALID_DEVICE_POINTER_ERROR);
    CHECK(nppiNot_8u_C1R_Ctx(on_host, SIDE, on_device, step, size, ctx) == NPP_INVALID_DEVICE_POINTER_ERROR);
    CHECK(on_host[0] == 255);
    /* The mock refuses every kernel, and the CPU must not take over. */
    const NppStatus status = nppiNot_8u_C1IR_Ctx(on_device, step, size, ctx);
    CHECK(status == OXPP_NO_KERNELS_ERROR ||
          (status == NPP_CUDA_KERNEL_EXECUTION_ERROR && strstr(oxppGetLastErrorMessage(), "cuLibraryLoadData")));
    CHECK(nppiNot_8u_C1IR_Ctx(on_host, SIDE, size, ctx) == NPP_SUCCESS && on_host[0] == 0);
    puts("usable: passed");
    return 0;
}
