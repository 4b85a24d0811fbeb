/* A Windows host that loads NPP's names as a plug-in would, and frees them while oxpp's threads sleep.
 * With an argument, it prints why there is no GPU memory instead. */
#include <oxpp.h>
#include <string.h>
#include <windows.h>

#include "../check.h"

#define FIND(library, name) ((__typeof__(&name))(void (*)(void))GetProcAddress(library, #name))

enum { SIDE = 2000 };
static Npp8u pixels[SIDE][SIDE];

int main(int count, char **arguments) {
    const HMODULE arithmetic = LoadLibraryA("nppial64_13.dll"), signals = LoadLibraryA("npps64_13.dll");
    const HMODULE oxpp = LoadLibraryA("oxpp.dll");
    const NppStreamContext context = {0};
    const NppiSize size = {SIDE, SIDE};
    CHECK(arithmetic && signals && oxpp);
    if (count > 1) {
        int step;
        void *data;
        CHECK(FIND(oxpp, oxppMalloc2D)(&data, &step, 8, 8, 1, OXPP_MEMORY_DEVICE) < 0);
        printf("%s: %s\n", arguments[1], FIND(oxpp, oxppGetLastErrorMessage)());
        return 0;
    }

    CHECK(FIND(oxpp, oxppSetNumThreads)(3) == NPP_SUCCESS);
    CHECK(FIND(arithmetic, nppiNot_8u_C1IR_Ctx)(*pixels, SIDE, size, context) == NPP_SUCCESS);
    CHECK(pixels[0][0] == 255 && !memcmp(*pixels, *pixels + 1, sizeof pixels - 1));
    CHECK((int)GetProcAddress(signals, "nppsInitializeRectangle_8u")() == NPP_NOT_IMPLEMENTED_ERROR);
    fflush(stderr);

    CHECK(FreeLibrary(arithmetic) && FreeLibrary(signals) && FreeLibrary(oxpp));
    CHECK(!GetModuleHandleA("nppial64_13.dll") && GetModuleHandleA("oxpp.dll") == oxpp);
    puts("right");
    return 0;
}
