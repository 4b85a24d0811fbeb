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
    puts("right");
    return 0;
}
