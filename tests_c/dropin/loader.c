/* Opens the library that its argument names, as a plug-in host would, and calls into it. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <npp.h>

#include "../check.h"

int main(int count, char **arguments) {
    CHECK(count == 2);
    void *library = dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL);
    CHECK(library);
    void *found[] = {dlsym(library, "nppiNot_8u_C1IR_Ctx"), dlvsym(library, "nppiNot_8u_C1IR_Ctx", arguments[1])};
    for (int i = 0; i < COUNT(found); ++i) {
        __typeof__(nppiNot_8u_C1IR_Ctx) *invert = found[i];
        Npp8u pixel = 5;
        CHECK(invert && invert(&pixel, 1, (NppiSize){1, 1}, (NppStreamContext){0}) == NPP_SUCCESS && pixel == 250);
    }

    /* Its first call finds it in liboxpp, and must keep arguments of every class meanwhile. */
    __typeof__(nppiAddC_32f_C1R_Ctx) *add = dlvsym(library, "nppiAddC_32f_C1R_Ctx", arguments[1]);
    for (int call = 0; call < 2; ++call) {
        Npp32f source[4] = {1, 2, 3, 4}, sums[4] = {0};
        CHECK(add && add(source, 8, 0.5f, sums, 8, (NppiSize){1, 2}, (NppStreamContext){0}) == NPP_SUCCESS);
        CHECK(sums[0] == 1.5f && sums[1] == 0 && sums[2] == 3.5f);
    }
    const char *is_drop_in = dlsym(library, "oxppDropIn");
    CHECK(is_drop_in && *is_drop_in == 1 && dlvsym(library, "oxppSetNppRelease", arguments[1]));
    puts("right");
    return 0;
}
