/* Linked with liboxpp ahead of NVIDIA's libraries, it gets each function from the first that has it. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <npp.h>
#include <string.h>

#include "../check.h"
#include "undeclared.h"

static int comes_from(void *function, const char *library) {
    Dl_info found;
    return dladdr(function, &found) && strstr(found.dli_fname, library);
}

int main(void) {
    CHECK(comes_from((void *)nppiNot_8u_C1IR_Ctx, "liboxpp.so"));
    CHECK(comes_from((void *)nppsInitializeRectangle_8u_Ctx, "libnpps.so"));
    puts("right");
    return 0;
}
