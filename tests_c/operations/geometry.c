/* The geometry family's functions of oxpp.h, each on a tiny image. */
#include "images.h"

#define BYTES(...) ((const Npp8u[]){__VA_ARGS__})

static OxppImage *row(int width, const Npp8u *values) {
    return image(OXPP_ELEMENT_U8, OXPP_CHANNELS_C1, width, 1, values);
}

static void resizes(void) {
    const OxppImage *src = row(4, BYTES(0, 10, 20, 40)), *half = row(2, NULL), *shifted = row(4, BYTES(9, 9, 9, 9));
    CHECK(oxppResize(src, half, NULL, NULL) == NPP_SUCCESS && holds(half, BYTES(5, 30)));

    OxppResizeSettings early = oxppResizeDefaults();
    early.sampling = OXPP_RESIZE_SAMPLING_QUARTER_EARLY_IF_GROWING;
    CHECK(oxppResize(src, half, &early, NULL) == NPP_SUCCESS && holds(half, BYTES(0, 20)));

    OxppResizeBySettings by = oxppResizeByDefaults();
    by.factor[0] = 0.5, by.shift[0] = 1;
    CHECK(oxppResizeBy(src, shifted, &by, NULL) == NPP_SUCCESS && holds(shifted, BYTES(9, 5, 30, 9)));

    OxppResizeAsSettings as = oxppResizeAsDefaults();
    as.interpolation = OXPP_INTERPOLATION_NEAREST;
    CHECK(oxppResizeAs(src, half, &as, NULL) == NPP_SUCCESS && holds(half, BYTES(10, 40)));
    as.convention = OXPP_CONVENTION_OPENCV;
    CHECK(oxppResizeAs(src, half, &as, NULL) == NPP_SUCCESS && holds(half, BYTES(0, 20)));
}

static void warps(void) {
    const OxppImage *src = row(3, BYTES(10, 20, 40)), *dst = row(3, BYTES(9, 9, 9));
    const double right[3][3] = {{1, 0, 1}, {0, 1, 0}, {0, 0, 1}}, quad[4][2] = {{1, -1}, {5, -1}, {5, 1}, {1, 1}};
    CHECK(oxppWarpQuad(src, dst, quad, right, NULL, NULL) == NPP_SUCCESS && holds(dst, BYTES(9, 9, 20)));
    CHECK(oxppWarp(src, dst, right, NULL, NULL) == NPP_SUCCESS && holds(dst, BYTES(9, 10, 20)));
    CHECK(oxppWarpBack(src, dst, right, NULL, NULL) == NPP_SUCCESS && holds(dst, BYTES(20, 40, 20)));

    OxppRotateSettings turn = oxppRotateDefaults();
    turn.degrees = 180, turn.shift[0] = 2;
    CHECK(oxppRotate(src, dst, &turn, NULL) == NPP_SUCCESS && holds(dst, BYTES(40, 20, 10)));

    const OxppImage *x = image(OXPP_ELEMENT_F32, OXPP_CHANNELS_C1, 3, 1, (const float[]){0.5f, 2.25f, 2.75f});
    const OxppImage *y = image(OXPP_ELEMENT_F32, OXPP_CHANNELS_C1, 3, 1, NULL);
    CHECK(oxppRemap(src, dst, x, y, NULL, NULL) == NPP_SUCCESS && holds(dst, BYTES(15, 40, 10)));
    CHECK(oxppRemap(src, dst, x, src, NULL, NULL) == NPP_DATA_TYPE_ERROR);
}

static void exchanges(void) {
    const OxppImage *src = row(3, BYTES(1, 2, 3)), *dst = row(3, NULL);
    const OxppImage *column = image(OXPP_ELEMENT_U8, OXPP_CHANNELS_C1, 1, 3, NULL);
    CHECK(oxppMirror(src, dst, NULL, NULL) == NPP_SUCCESS && holds(dst, BYTES(3, 2, 1)));
    CHECK(oxppTranspose(src, column, NULL) == NPP_SUCCESS && holds(column, BYTES(1, 2, 3)));

    OxppMirrorSettings rows = oxppMirrorDefaults();
    rows.flip = OXPP_FLIP_ROWS;
    CHECK(oxppMirrorInPlace(column, &rows, NULL) == NPP_SUCCESS && holds(column, BYTES(3, 2, 1)));
}

static void refusals(void) {
    const OxppImage *src = row(3, BYTES(1, 2, 3)), *dst = row(2, BYTES(9, 9));
    const OxppImage *words = image(OXPP_ELEMENT_I32, OXPP_CHANNELS_C1, 2, 1, NULL);
    const OxppImage *two = image(OXPP_ELEMENT_U8, OXPP_CHANNELS_C2, 2, 1, NULL);
    CHECK(oxppResize(words, dst, NULL, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppResize(words, words, NULL, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppMirror(two, two, NULL, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppMirror(src, dst, NULL, NULL) == NPP_SIZE_ERROR);
    CHECK(oxppTranspose(src, dst, NULL) == NPP_SIZE_ERROR);

    OxppResizeSettings resize = oxppResizeDefaults();
    resize.interpolation = (OxppInterpolation)NPPI_INTER_LINEAR;
    CHECK(oxppResize(src, dst, &resize, NULL) == NPP_NOT_SUPPORTED_MODE_ERROR);
    resize.interpolation = OXPP_INTERPOLATION_BSPLINE;
    CHECK(oxppResize(src, dst, &resize, NULL) == NPP_BAD_ARGUMENT_ERROR);

    const double same[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, flat[3][3] = {{0}};
    OxppWarpSettings wide = oxppWarpDefaults();
    wide.margins.after = 2;
    CHECK(oxppWarp(src, dst, same, &wide, NULL) == NPP_BAD_ARGUMENT_ERROR);
    CHECK(oxppWarp(src, dst, flat, NULL, NULL) == NPP_COEFFICIENT_ERROR);
    CHECK(holds(dst, BYTES(9, 9)));
}

int main(void) {
    resizes();
    warps();
    exchanges();
    refusals();
    return 0;
}
