/* Resampling, warps with borders and octaves, each on a tiny image. */
#include "images.h"

#define BYTES(...) ((const Npp8u[]){__VA_ARGS__})
#define FLOATS(...) ((const float[]){__VA_ARGS__})

static OxppImage *row(int width, const Npp8u *values) {
    return image(OXPP_ELEMENT_U8, OXPP_CHANNELS_C1, width, 1, values);
}

static void resamples(void) {
    const OxppImage *src = image(OXPP_ELEMENT_U8, OXPP_CHANNELS_C2, 3, 1, BYTES(0, 100, 10, 60, 30, 20));
    const OxppImage *dst = image(OXPP_ELEMENT_U8, OXPP_CHANNELS_C2, 3, 1, NULL);
    OxppResampleSettings grid = oxppResampleDefaults();
    grid.spacing[0] = 1.5f;
    CHECK(oxppResample(src, dst, &grid, NULL) == NPP_SUCCESS && holds(dst, BYTES(0, 100, 20, 40, 30, 20)));
    grid.spacing[1] = 0;
    CHECK(oxppResample(src, dst, &grid, NULL) == NPP_BAD_ARGUMENT_ERROR);
}

static void warps(void) {
    const OxppImage *src = row(3, BYTES(10, 20, 40)), *dst = row(3, NULL);
    const double left[3][3] = {{1, 0, 1.5}, {0, 1, 0}, {0, 0, 1}};
    CHECK(oxppWarpBackBordered(src, dst, left, NULL, NULL) == NPP_SUCCESS && holds(dst, BYTES(30, 20, 0)));

    OxppWarpBorderedSettings floored = oxppWarpBorderedDefaults();
    floored.interpolation = OXPP_INTERPOLATION_NEAREST, floored.truncates = true, floored.border.rule = OXPP_BORDER_WRAP;
    CHECK(oxppWarpBackBordered(src, dst, left, &floored, NULL) == NPP_SUCCESS && holds(dst, BYTES(20, 40, 10)));

    const OxppImage *x = image(OXPP_ELEMENT_F32, OXPP_CHANNELS_C1, 3, 1, NULL);
    const OxppImage *y = image(OXPP_ELEMENT_F32, OXPP_CHANNELS_C1, 3, 1, FLOATS(9, 9, 9));
    CHECK(oxppWarpBackMaps(left, x, y, NULL) == NPP_SUCCESS && holds(x, FLOATS(1.5f, 2.5f, 3.5f)) && holds(y, FLOATS(0, 0, 0)));
    CHECK(oxppRemapBordered(src, dst, x, y, NULL, NULL) == NPP_SUCCESS && holds(dst, BYTES(30, 20, 0)));

    OxppRemapBorderedSettings flow = oxppRemapBorderedDefaults();
    flow.relative = true;
    CHECK(oxppRemapBordered(src, dst, y, y, &flow, NULL) == NPP_SUCCESS && holds(dst, BYTES(10, 20, 40)));
}

static void octaves(void) {
    const OxppImage *smaller = row(3, NULL), *larger = image(OXPP_ELEMENT_U8, OXPP_CHANNELS_C1, 4, 2, NULL);
    CHECK(oxppPyrDown(row(5, BYTES(0, 0, 160, 0, 0)), smaller, NULL) == NPP_SUCCESS && holds(smaller, BYTES(20, 60, 20)));
    CHECK(oxppPyrUp(row(2, BYTES(0, 80)), larger, NULL) == NPP_SUCCESS && holds(larger, BYTES(20, 40, 70, 80, 20, 40, 70, 80)));
    CHECK(oxppPyrUp(smaller, larger, NULL) == NPP_SIZE_ERROR);
}

int main(void) {
    resamples();
    warps();
    octaves();
    return 0;
}
