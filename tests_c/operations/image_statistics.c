/* Equalising, normalising, moments and masked reductions of oxpp.h, on a tiny image with a known result. */
#include "images.h"

static OxppImage *row(OxppElement element, int width, const void *values) {
    return image(element, OXPP_CHANNELS_C1, width, 1, values);
}

static OxppImage *bytes(Npp8u a, Npp8u b, Npp8u c, Npp8u d) {
    return image(OXPP_ELEMENT_U8, OXPP_CHANNELS_C1, 2, 2, (Npp8u[]){a, b, c, d});
}

static void histograms(void) {
    const OxppImage *src = bytes(7, 9, 8, 9), *dst = bytes(0, 0, 0, 0), *mask = bytes(0, 1, 1, 1);
    const OxppImage *level = row(OXPP_ELEMENT_I32, 1, NULL), *counts = row(OXPP_ELEMENT_I32, 3, NULL);
    CHECK(oxppHistogramEvenMasked(src, mask, (double[]){7}, (double[]){10}, counts, NULL, NULL) == 0);
    CHECK(holds(counts, (int[]){0, 1, 2}));
    CHECK(oxppOtsuLevel(counts, level, NULL) == 0 && holds(level, (int[]){1}));
    CHECK(oxppEqualizeHistogram(src, dst, NULL) == 0 && holds(dst, (Npp8u[]){0, 255, 85, 255}));
    OxppClaheSettings whole = oxppClaheDefaults();
    whole.clip_limit = 0, whole.grid.width = whole.grid.height = 1;
    CHECK(oxppClahe(src, dst, &whole, NULL) == 0 && holds(dst, (Npp8u[]){64, 255, 128, 255}));

    const OxppImage *shorts = image(OXPP_ELEMENT_U16, OXPP_CHANNELS_C1, 2, 2, NULL);
    CHECK(oxppHistogramEvenMasked(shorts, mask, (double[]){7}, (double[]){10}, counts, NULL, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppOtsuLevel(row(OXPP_ELEMENT_U8, 6, NULL), level, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppEqualizeHistogram(shorts, dst, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppClahe(src, shorts, NULL, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppClahe(src, row(OXPP_ELEMENT_U8, 2, NULL), NULL, NULL) == NPP_SIZE_ERROR);
}

static void reductions(void) {
    const OxppImage *src = bytes(2, 0, 6, 10), *mask = bytes(1, 0, 1, 0), *dst = bytes(1, 1, 1, 1);
    const OxppImage *number = row(OXPP_ELEMENT_I32, 1, NULL), *index = row(OXPP_ELEMENT_I32, 1, NULL);
    CHECK(oxppSumMasked(src, mask, number, NULL, 0, NULL) == 0 && holds(number, (int[]){8}));
    CHECK(oxppCountNonZero(src, number, NULL, 0, NULL) == 0 && holds(number, (int[]){3}));
    CHECK(oxppMinMaxIndicesMasked(src, mask, NULL, NULL, number, index, NULL, 0, NULL) == 0);
    CHECK(holds(number, (int[]){6}) && holds(index, (int[]){2}));
    CHECK(oxppMinMaxIndicesMasked(src, bytes(0, 0, 0, 0), number, index, NULL, NULL, NULL, 0, NULL) == 0);
    CHECK(holds(number, (int[]){0}) && holds(index, (int[]){-1}));

    const OxppImage *sums = row(OXPP_ELEMENT_I32, 2, NULL), *moments = row(OXPP_ELEMENT_F32, 10, NULL);
    const OxppImage *squares = image(OXPP_ELEMENT_I32, OXPP_CHANNELS_C1, 3, 3, NULL);
    CHECK(oxppReduceAxis(src, sums, NULL, NULL) == 0 && holds(sums, (int[]){8, 10}));
    CHECK(oxppSpatialMoments(src, moments, NULL, NULL) == 0);
    CHECK(holds(moments, (float[]){18, 10, 16, 10, 10, 16, 10, 10, 10, 16}));
    CHECK(oxppIntegralOfSquares(src, squares, 0, NULL) == 0 && holds(squares, (int[]){0, 0, 0, 0, 4, 4, 0, 40, 140}));
    OxppNormalizeToSettings range = oxppNormalizeToDefaults();
    range.low = 100, range.high = 200;
    CHECK(oxppNormalizeTo(src, mask, dst, &range, NULL) == 0 && holds(dst, (Npp8u[]){100, 0, 200, 0}));

    CHECK(oxppReduceAxis(src, number, NULL, NULL) == NPP_SIZE_ERROR);
    CHECK(oxppSpatialMoments(src, row(OXPP_ELEMENT_F64, 9, NULL), NULL, NULL) < 0);
    range.negligible = -1;
    CHECK(oxppNormalizeTo(src, NULL, dst, &range, NULL) < 0);
}

int main(void) {
    histograms();
    reductions();
    return 0;
}
