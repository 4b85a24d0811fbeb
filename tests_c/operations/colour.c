/* Each of oxpp.h's colour functions on a tiny image, and some refusals. */
#include "images.h"

#define BYTES(...) ((const Npp8u[]){__VA_ARGS__})
#define ROW(channels, width, values) image(OXPP_ELEMENT_U8, OXPP_CHANNELS_##channels, width, 1, values)
#define FRAME(channels, width, values) oxppFrameOf(ROW(channels, width, values))
#define GIVES(call, frame, ...) CHECK((call) == NPP_SUCCESS && holds((frame).planes[0], BYTES(__VA_ARGS__)))

static void luma_and_chroma(void) {
    const OxppFrame red = FRAME(C3, 1, BYTES(255, 0, 0)), dark = FRAME(C3, 1, BYTES(46, 46, 46)), out = FRAME(C3, 1, NULL);
    OxppYuvSettings settings = oxppYuvDefaults();
    GIVES(oxppRgbToYuv(&red, &out, NULL, NULL), out, 81, 90, 240);
    GIVES(oxppLinearRgbToYuv(&dark, &out, NULL, NULL, NULL), out, 105, 128, 128);
    CHECK(oxppGetYuvMatrix(OXPP_YUV_BT709, OXPP_YUV_LIMITED, &settings.matrix) == NPP_SUCCESS);
    GIVES(oxppRgbToYuv(&red, &out, &settings, NULL), out, 63, 102, 240);

    const OxppImage *luma = ROW(C1, 2, BYTES(16, 235)), *chroma = ROW(C2, 1, BYTES(128, 128));
    const OxppFrame nv12 = {{luma, chroma, NULL, NULL}, OXPP_FRAME_SEMIPLANAR_420, OXPP_ORDER_NATURAL};
    OxppFrame argb = FRAME(C4, 2, NULL), kept = FRAME(AC4, 2, NULL), uyvy = FRAME(C2, 2, NULL);
    argb.order = OXPP_ORDER_ARGB;
    uyvy.layout = OXPP_FRAME_UYVY;
    GIVES(oxppYuvToRgb(&nv12, &argb, &settings, NULL), argb, 255, 0, 0, 0, 255, 255, 255, 255);
    GIVES(oxppYuvToRgb(&nv12, &kept, &settings, NULL), kept, 0, 0, 0, 0, 255, 255, 255, 0);
    GIVES(oxppRepack(&nv12, &uyvy, NULL, NULL), uyvy, 128, 16, 128, 235);
    GIVES(oxppRepack(&uyvy, &nv12, NULL, NULL), nv12, 16, 235);
    CHECK(holds(chroma, BYTES(128, 128)));
}

/* docs/colour.md gives these settings. */
static void results_of_npp_names(void) {
    const NppStreamContext context = {0};
    const NppiSize size = {256, 1};
    const OxppYuvSettings yuv = {
        {{0.257f, 0.504f, 0.098f}, {-0.148f, -0.291f, 0.439f}, {0.439f, -0.368f, -0.071f}, 16, false,
         1.164f, 1.596f, -0.392f, -0.813f, 2.017f, false},
        OXPP_CHROMA_MEAN, true};
    const OxppColourSpaceSettings hsv = {OXPP_COLOUR_SPACE_HSV, true};
    Npp8u values[768];
    for (int i = 0; i < COUNT(values); ++i) values[i] = (Npp8u)(i * i / 7 + 89 * i);
    const OxppImage *from = ROW(C3, 256, values), *want = ROW(C3, 256, NULL);
    const OxppFrame src = oxppFrameOf(from), out = FRAME(C3, 256, NULL);
#define SAME(name, call)                                                                   \
    CHECK(name(from->data, from->step, want->data, want->step, size, context) == 0 && call == 0); \
    download(want, values);                                                                \
    CHECK(holds(out.planes[0], values))
    SAME(nppiRGBToYCbCr_8u_C3R_Ctx, oxppRgbToYuv(&src, &out, &yuv, NULL));
    SAME(nppiYCbCrToRGB_8u_C3R_Ctx, oxppYuvToRgb(&src, &out, &yuv, NULL));
    SAME(nppiRGBToHSV_8u_C3R_Ctx, oxppFromRgb(&src, &out, &hsv, NULL));
    SAME(nppiHSVToRGB_8u_C3R_Ctx, oxppToRgb(&src, &out, &hsv, NULL));
}

static void other_models(void) {
    const OxppFrame green = FRAME(C3, 1, BYTES(0, 255, 0)), out = FRAME(C3, 1, NULL), grey = FRAME(C1, 1, NULL);
    const OxppFrame ycck = FRAME(C4, 1, BYTES(55, 128, 128, 51)), edges = FRAME(C3, 1, BYTES(2, 3, 6));
    GIVES(oxppFromRgb(&green, &out, NULL, NULL), out, 85, 255, 255);
    GIVES(oxppToRgb(&out, &out, NULL, NULL), out, 0, 255, 0);
    GIVES(oxppYcckToCmyk(&ycck, &ycck, NULL, NULL), ycck, 200, 200, 200, 51);
    GIVES(oxppCmykToRgb(&ycck, &out, NULL, NULL), out, 44, 44, 44);
    GIVES(oxppWeighToGrey(&green, &grey, NULL, NULL), grey, 150);
    GIVES(oxppNormToGrey(&edges, &grey, NULL, NULL), grey, 7);

    const OxppImage *mosaic = image(OXPP_ELEMENT_U8, OXPP_CHANNELS_C1, 2, 2, BYTES(10, 20, 21, 30));
    GIVES(oxppDemosaic(mosaic, &out, NULL, NULL), out, 10, 21, 30);
}

static void twists(void) {
    const OxppTwistMatrix matrix = {{{0.5f, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0}}, {1, 0, 0, 0}, false};
    const OxppFrame src = FRAME(C3, 2, BYTES(1, 10, 50, 4, 20, 60)), out = FRAME(C3, 2, NULL);
    OxppFrame yuyv = FRAME(C2, 2, NULL);
    yuyv.layout = OXPP_FRAME_YUYV;
    GIVES(oxppTwist(&src, &out, &matrix, NULL, NULL), out, 2, 10, 50, 3, 20, 60);
    GIVES(oxppTwistToYuv(&src, &yuyv, &matrix, NULL), yuyv, 2, 15, 3, 55);
    GIVES(oxppTwistToRgb(&yuyv, &out, &matrix, NULL, NULL), out, 2, 15, 55, 3, 15, 55);
}

static void tables(void) {
    const OxppFrame src = FRAME(C1, 3, BYTES(2, 46, 255)), out = FRAME(C1, 3, NULL), rgb = FRAME(C3, 3, NULL);
    GIVES(oxppGammaForward(&src, &out, NULL), out, 9, 104, 255);
    GIVES(oxppGammaInverse(&out, &out, NULL), out, 2, 46, 255);
    const Npp8u table[256] = {[2] = 5, [46] = 6, [255] = 7};
    GIVES(oxppLookupBytes(&src, &out, table, NULL), out, 5, 6, 7);

    const OxppImage *levels = image(OXPP_ELEMENT_I32, OXPP_CHANNELS_C1, 2, 1, (const int[]){0, 46});
    const OxppImage *values = image(OXPP_ELEMENT_I32, OXPP_CHANNELS_C1, 2, 1, (const int[]){0, 200});
    GIVES(oxppLookup(&src, &out, levels, values, 1, NULL, NULL), out, 9, 200, 255);
    CHECK(oxppLookup(&src, &out, levels, values, 5, NULL, NULL) == NPP_BAD_ARGUMENT_ERROR);

    const OxppImage *entries = ROW(C1, 6, BYTES(1, 2, 3, 4, 5, 6));
    GIVES(oxppPalette(&src, &out, entries, 1, 2, NULL), out, 3, 3, 4);
    GIVES(oxppColourise(src.planes[0], &rgb, entries, 1, NULL), rgb, 1, 2, 3, 1, 2, 3, 4, 5, 6);
    CHECK(oxppPalette(&src, &out, entries, 1, 3, NULL) != NPP_SUCCESS);
    CHECK(oxppPalette(&src, &out, levels, 1, 1, NULL) == NPP_DATA_TYPE_ERROR);

    const Npp32u swapped[] = {0, 0xff0000, 0xff00, 0xffff00, 0xff, 0xff00ff, 0xffff, 0xffffff};
    const Npp8u ends[] = {0, 255}, *edges[] = {ends, ends, ends};
    const OxppImage *cube = image(OXPP_ELEMENT_U32, OXPP_CHANNELS_C1, 8, 1, swapped);
    GIVES(oxppLookupCube(&rgb, &rgb, cube, edges, (const int[]){2, 2, 2}, NULL), rgb, 3, 2, 1, 3, 2, 1, 6, 5, 4);
}

static void refusals(void) {
    const OxppFrame bytes = FRAME(C3, 1, NULL), floats = oxppFrameOf(image(OXPP_ELEMENT_F32, OXPP_CHANNELS_C3, 1, 1, NULL));
    const OxppFrame none = oxppFrameOf(NULL), wider = FRAME(C3, 2, NULL);
    const OxppTwistMatrix matrix = {{{0}}, {0}, false};
    CHECK(oxppFromRgb(&floats, &floats, NULL, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppTwist(&bytes, &floats, &matrix, NULL, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppFromRgb(NULL, &bytes, NULL, NULL) == NPP_NULL_POINTER_ERROR);
    CHECK(oxppFromRgb(&bytes, &none, NULL, NULL) == NPP_NULL_POINTER_ERROR);
    CHECK(oxppFromRgb(&bytes, &wider, NULL, NULL) == NPP_SIZE_ERROR);

    OxppColourSpaceSettings settings = oxppColourSpaceDefaults();
    settings.space = (OxppColourSpace)77;
    CHECK(oxppFromRgb(&bytes, &bytes, &settings, NULL) == NPP_NOT_SUPPORTED_MODE_ERROR);
    OxppYuvMatrix weights;
    CHECK(oxppGetYuvMatrix((OxppYuvStandard)1, OXPP_YUV_FULL, &weights) == NPP_NOT_SUPPORTED_MODE_ERROR);

    OxppFrame wrong = bytes;
    wrong.layout = 77;
    CHECK(oxppRepack(&wrong, &bytes, NULL, NULL) == NPP_NOT_SUPPORTED_MODE_ERROR);
    wrong.layout = OXPP_FRAME_PLANAR_420;
    CHECK(oxppRepack(&wrong, &bytes, NULL, NULL) == NPP_BAD_ARGUMENT_ERROR);
}

int main(void) {
    luma_and_chroma();
    results_of_npp_names();
    other_models();
    twists();
    tables();
    refusals();
    return 0;
}
