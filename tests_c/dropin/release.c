/* Calls NPP, and prints the release that the build named. */
#include <npp.h>

#include "../check.h"

#define QUOTED(text) #text
#define VALUE(macro) QUOTED(macro)

int main(void) {
    CHECK(nppGetLibVersion() != NULL);
#ifdef OXPP_NPP_RELEASE
    puts(VALUE(OXPP_NPP_RELEASE));
#else
    puts("none");
#endif
    return 0;
}
