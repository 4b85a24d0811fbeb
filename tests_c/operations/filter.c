/* oxpp.h's filters, each once on a row whose result is known. */
#include "rows.h"

#define U8 OXPP_ELEMENT_U8
#define I16 OXPP_ELEMENT_I16
#define I32 OXPP_ELEMENT_I32
#define F32 OXPP_ELEMENT_F32
#define BYTES(...) ROW(U8, Npp8u, __VA_ARGS__)

static const NppiPoint ORIGIN = {0, 0}, MIDDLE = {1, 0};
static const NppiSize LINE = {3, 1};

static void linear(void) {
    OxppImage *dst = BYTES(0, 0, 0), *spike = BYTES(0, 7, 0), *ramp = BYTES(0, 5, 10);
    OxppImage *shorts = ROW(I16, Npp16s, 0, 0, 0), *floats = ROW(F32, Npp32f, 0, 0, 0);
    OxppImage *taps = ROW(F32, Npp32f, 0.25f, 0.5f, 0.25f), *whole = ROW(I32, Npp32s, 1, 2, 1);
    OxppConvolveSettings truncating = oxppConvolveDefaults();
    truncating.truncates = 1;
    GIVES(oxppConvolve(spike, ORIGIN, dst, whole, LINE, MIDDLE, 4, NULL, NULL), dst, Npp8u, 2, 4, 2);
    GIVES(oxppConvolve(spike, ORIGIN, dst, whole, LINE, MIDDLE, 4, &truncating, NULL), dst, Npp8u, 1, 3, 1);
    GIVES(oxppFilterRow(spike, ORIGIN, dst, taps, 1, 1, NULL, NULL), dst, Npp8u, 2, 4, 2);
    GIVES(oxppFilterColumn(spike, ORIGIN, dst, whole, 1, 2, NULL, NULL), dst, Npp8u, 0, 14, 0);
    GIVES(oxppFilterSeparable(spike, ORIGIN, dst, taps, 1, taps, 1, &truncating, NULL), dst, Npp8u, 1, 3, 1);
    GIVES(oxppFilterGauss(BYTES(0, 0, 100, 0, 0), MIDDLE, dst, NULL, NULL), dst, Npp8u, 24, 40, 24);
    GIVES(oxppFilterBox(ramp, ORIGIN, dst, NULL, NULL), dst, Npp8u, 2, 5, 8);
    GIVES(oxppSumWindow(ramp, ORIGIN, floats, NULL, NULL), floats, Npp32f, 15, 45, 75);
    GIVES(oxppThresholdAdaptive(spike, ORIGIN, dst, NULL, NULL), dst, Npp8u, 0, 255, 0);
    GIVES(oxppPyramidLayer(BYTES(0, 8, 16, 24, 32), ORIGIN, dst, taps, NULL, NULL), dst, Npp8u, 2, 16, 30);

    OxppFixedSettings fixed = oxppFixedDefaults();
    fixed.kind = OXPP_FIXED_SOBEL_VERTICAL;
    GIVES(oxppFilterFixed(ramp, ORIGIN, shorts, &fixed, NULL), shorts, Npp16s, 20, 40, 20);
    OxppCopySubpixelSettings shift = oxppCopySubpixelDefaults();
    shift.dx = 0.25f;
    GIVES(oxppCopySubpixel(BYTES(0, 8, 16), dst, &shift, NULL), dst, Npp8u, 2, 10, 16);

    CHECK(oxppFilterRow(spike, ORIGIN, dst, taps, 1, 2, NULL, NULL) == NPP_BAD_ARGUMENT_ERROR);
    CHECK(oxppFilterRow(spike, ORIGIN, dst, taps, 3, 1, NULL, NULL) == NPP_ANCHOR_ERROR);
    CHECK(oxppFilterSeparable(spike, ORIGIN, dst, whole, 1, taps, 1, NULL, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppFilterBox(ramp, ORIGIN, shorts, NULL, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppFilterBox(ramp, (NppiPoint){3, 0}, dst, NULL, NULL) == NPP_OUT_OFF_RANGE_ERROR);
    fixed.kind = (OxppFixed)99;
    CHECK(oxppFilterFixed(ramp, ORIGIN, shorts, &fixed, NULL) == NPP_NOT_SUPPORTED_MODE_ERROR);
}

static void ordered(void) {
    OxppImage *dst = BYTES(0, 0, 0, 0), *src = BYTES(1, 9, 3, 4), *ends = BYTES(1, 0, 1), *levels = ROW(I32, Npp32s, 0, 2, 0);
    GIVES(oxppFilterMin(src, ORIGIN, dst, NULL, NULL), dst, Npp8u, 1, 1, 3, 3);
    GIVES(oxppFilterMax(src, ORIGIN, dst, NULL, NULL), dst, Npp8u, 9, 9, 9, 4);
    GIVES(oxppFilterMedian(src, ORIGIN, dst, NULL, NULL), dst, Npp8u, 1, 3, 4, 4);
    GIVES(oxppDilate(src, ORIGIN, dst, ends, LINE, MIDDLE, NULL, NULL), dst, Npp8u, 9, 3, 9, 4);
    GIVES(oxppErode(src, ORIGIN, dst, ends, LINE, MIDDLE, NULL, NULL), dst, Npp8u, 1, 1, 4, 3);
    GIVES(oxppGrayDilate(src, ORIGIN, dst, levels, LINE, MIDDLE, NULL, NULL), dst, Npp8u, 9, 11, 9, 6);
    GIVES(oxppGrayErode(src, ORIGIN, dst, levels, LINE, MIDDLE, NULL, NULL), dst, Npp8u, 0, 1, 1, 2);
    GIVES(oxppMorph(src, ORIGIN, dst, BYTES(1, 1, 1), LINE, MIDDLE, NULL, 0, NULL, NULL), dst, Npp8u, 1, 3, 3, 3);

    size_t bytes = 0;
    CHECK(oxppMorphScratchBytes(LINE, U8, OXPP_CHANNELS_C3, &bytes) == NPP_SUCCESS && bytes > 9);
    CHECK(oxppDilate(src, ORIGIN, dst, levels, LINE, MIDDLE, NULL, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppFilterMedian(levels, ORIGIN, levels, NULL, NULL) == NPP_DATA_TYPE_ERROR);
    OxppWindowSettings settings = oxppWindowDefaults();
    settings.window.anchor.x = 3;
    CHECK(oxppFilterMin(src, ORIGIN, dst, &settings, NULL) == NPP_ANCHOR_ERROR);
}

static void adaptive_and_edges(void) {
    OxppImage *dst = BYTES(0, 0, 0), *shorts = ROW(I16, Npp16s, 0, 0, 0), *floats = ROW(F32, Npp32f, 0, 0, 0);
    GIVES(oxppFilterBilateral(BYTES(10, 10, 200), ORIGIN, dst, NULL, NULL), dst, Npp8u, 10, 10, 200);
    GIVES(oxppFilterWiener(BYTES(10, 16, 10), ORIGIN, dst, (Npp64f[]){100}, NULL, NULL), dst, Npp8u, 12, 12, 12);
    GIVES(oxppFilterUnsharp(BYTES(100, 100, 200), ORIGIN, dst, NULL, NULL), dst, Npp8u, 94, 70, 230);
    GIVES(oxppGradientVectors(BYTES(0, 1, 5), ORIGIN, shorts, NULL, NULL, NULL, NULL, NULL), shorts, Npp16s, 4, 20, 16);
    GIVES(oxppCanny(BYTES(0, 50, 100), ORIGIN, dst, NULL, 0, NULL, NULL), dst, Npp8u, 0, 255, 0);
    OxppHarrisSettings harris = oxppHarrisDefaults();
    harris.k = 1;
    GIVES(oxppHarris(BYTES(0, 1, 2), ORIGIN, floats, &harris, NULL), floats, Npp32f, -82944, -82944, -82944);
    const OxppFastSettings on_grey = {{OXPP_BORDER_CONSTANT, {20}}};
    GIVES(oxppFastScore(BYTES(5, 60, 20), ORIGIN, dst, &on_grey, NULL), dst, Npp8u, 15, 40, 0);

    size_t bytes = 0;
    CHECK(oxppCannyScratchBytes(LINE, &bytes) == NPP_SUCCESS && bytes > 0);
    CHECK(oxppCanny(shorts, ORIGIN, dst, NULL, 0, NULL, NULL) == NPP_DATA_TYPE_ERROR);
}

static void matching(void) {
    OxppImage *scores = ROW(F32, Npp32f, 7, 7, 7), *src = BYTES(5, 5, 5, 9, 5), *peak = BYTES(10, 30, 10);
    GIVES(oxppMatchTemplate(src, peak, scores, NULL, 0, NULL, NULL), scores, Npp32f, 0, -0.5f, 1);
    CHECK(oxppMatchTemplate(peak, src, scores, NULL, 0, NULL, NULL) == NPP_SIZE_ERROR);
    size_t bytes = 0;
    const NppiSize large = {300, 300}, part = {200, 200};
    CHECK(oxppMatchTemplateScratchBytes(large, part, F32, OXPP_CHANNELS_C1, NULL, &bytes) == NPP_SUCCESS && bytes > 0);
}

int main(void) {
    matching();
    linear();
    ordered();
    adaptive_and_edges();
    return 0;
}
