/* The functions of oxpp.h that work from histograms, on a tiny image with a known result. */
#include "images.h"

static OxppImage *row(OxppElement element, int width, const void *values) {
    return image(element, OXPP_CHANNELS_C1, width, 1, values);
}

int main(void) {
    const OxppImage *level = row(OXPP_ELEMENT_I32, 1, NULL);
    CHECK(oxppOtsuLevel(row(OXPP_ELEMENT_I32, 6, (int[]){4, 5, 0, 0, 7, 2}), level, NULL) == 0 && holds(level, (int[]){1}));
    CHECK(oxppOtsuLevel(row(OXPP_ELEMENT_U8, 6, NULL), level, NULL) == NPP_DATA_TYPE_ERROR);
    return 0;
}
