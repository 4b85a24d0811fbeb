/* Each statistics function of oxpp.h, on a tiny image with a known result. */
#include <math.h>

#include "images.h"

static OxppImage *row(OxppElement element, int width, const void *values) {
    return image(element, OXPP_CHANNELS_C1, width, 1, values);
}

static OxppImage *bytes(Npp8u a, Npp8u b, Npp8u c, Npp8u d) {
    return image(OXPP_ELEMENT_U8, OXPP_CHANNELS_C1, 2, 2, (Npp8u[]){a, b, c, d});
}

static void sums(void) {
    const OxppImage *pairs = image(OXPP_ELEMENT_U8, OXPP_CHANNELS_C2, 2, 1, (Npp8u[]){1, 2, 11, 22});
    const OxppImage *reals = row(OXPP_ELEMENT_F64, 2, NULL), *others = row(OXPP_ELEMENT_F64, 2, NULL);
    const OxppImage *exact = row(OXPP_ELEMENT_I64, 2, NULL), *counts = row(OXPP_ELEMENT_I32, 2, NULL);
    size_t size = 0;
    CHECK(oxppGetReductionScratchBytes((NppiSize){2, 1}, &size) == 0 && size > 0);
    void *scratch = row(OXPP_ELEMENT_U8, (int)size, NULL)->data;

    CHECK(oxppSum(pairs, reals, scratch, size, NULL) == 0 && holds(reals, (double[]){12, 24}));
    CHECK(oxppSum(pairs, exact, NULL, 0, NULL) == 0 && holds(exact, (Npp64s[]){12, 24}));
    CHECK(oxppMean(pairs, reals, scratch, size, NULL) == 0 && holds(reals, (double[]){6, 12}));
    CHECK(oxppDot(pairs, pairs, reals, scratch, size, NULL) == 0 && holds(reals, (double[]){122, 488}));
    OxppMeanStdDevSettings spread = oxppMeanStdDevDefaults();
    spread.channels = OXPP_CHANNEL_SELECTION_SECOND;
    CHECK(oxppMeanStdDev(pairs, NULL, NULL, others, &spread, scratch, size, NULL) == 0);
    CHECK(holds(others, (double[]){10, 0}));
    CHECK(oxppCountInRange(pairs, (double[]){0, 3}, (double[]){11, 22}, counts, scratch, size, NULL) == 0);
    CHECK(holds(counts, (int[]){2, 1}));

    CHECK(oxppSum(exact, others, NULL, 0, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppMean(reals, exact, NULL, 0, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppSum(pairs, row(OXPP_ELEMENT_F64, 1, NULL), NULL, 0, NULL) < 0);
    CHECK(oxppCountInRange(pairs, (double[]){0, 0.5}, (double[]){9, 9}, counts, NULL, 0, NULL) == NPP_BAD_ARGUMENT_ERROR);
    CHECK(oxppCountInRange(pairs, (double[]){0, 10}, (double[]){9, 9}, counts, NULL, 0, NULL) == NPP_RANGE_ERROR);
    spread.channels = OXPP_CHANNEL_SELECTION_THIRD;
    CHECK(oxppMeanStdDev(pairs, NULL, reals, others, &spread, NULL, 0, NULL) == NPP_BAD_ARGUMENT_ERROR);
    spread.channels = (OxppChannelSelection)7;
    CHECK(oxppMeanStdDev(pairs, NULL, reals, others, &spread, NULL, 0, NULL) == NPP_NOT_SUPPORTED_MODE_ERROR);
}

static void extremes(void) {
    const OxppImage *a = bytes(4, 9, 1, 9), *b = bytes(5, 5, 5, 5), *dst = bytes(0, 0, 0, 0);
    const OxppImage *least = row(OXPP_ELEMENT_U8, 1, NULL), *greatest = row(OXPP_ELEMENT_U8, 1, NULL);
    const OxppImage *x = row(OXPP_ELEMENT_I32, 1, NULL), *y = row(OXPP_ELEMENT_I32, 1, NULL);
    CHECK(oxppMinMax(a, least, greatest, NULL, 0, NULL) == 0);
    CHECK(holds(least, (Npp8u[]){1}) && holds(greatest, (Npp8u[]){9}));
    CHECK(oxppMinMaxPlaces(a, bytes(1, 0, 0, 1), least, NULL, NULL, greatest, x, y, NULL, NULL, 0, NULL) == 0);
    CHECK(holds(least, (Npp8u[]){4}) && holds(x, (int[]){1}) && holds(y, (int[]){1}));
    CHECK(oxppMinEvery(a, b, dst, NULL) == 0 && holds(dst, (Npp8u[]){4, 5, 1, 5}));
    CHECK(oxppMaxEvery(a, b, dst, NULL) == 0 && holds(dst, (Npp8u[]){5, 9, 5, 9}));

    CHECK(oxppMinMaxPlaces(a, NULL, least, x, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL) == NPP_NULL_POINTER_ERROR);
    CHECK(oxppMinEvery(a, x, dst, NULL) == NPP_DATA_TYPE_ERROR);
}

static void differences(void) {
    const OxppImage *a = bytes(9, 12, 0, 0), *b = bytes(6, 8, 0, 0), *zeros = bytes(0, 0, 0, 0);
    const OxppImage *real = row(OXPP_ELEMENT_F64, 1, NULL), *score = row(OXPP_ELEMENT_F32, 1, NULL);
    OxppNormSettings norm = oxppNormDefaults();
    CHECK(oxppNorm(a, NULL, real, &norm, NULL, 0, NULL) == 0 && holds(real, (double[]){15}));
    norm.norm = OXPP_NORM_L1;
    CHECK(oxppNormDiff(a, b, NULL, real, &norm, NULL, 0, NULL) == 0 && holds(real, (double[]){7}));
    CHECK(oxppNormRel(a, b, NULL, real, NULL, NULL, 0, NULL) == 0 && holds(real, (double[]){0.5}));
    CHECK(oxppNormRel(a, zeros, NULL, real, NULL, NULL, 0, NULL) == 0 && holds(real, (double[]){INFINITY}));
    CHECK(oxppImageError(a, b, real, NULL, NULL, 0, NULL) == 0 && holds(real, (double[]){1.75}));
    CHECK(oxppMse(a, b, score, NULL, 0, NULL) == 0 && holds(score, (float[]){6.25f}));
    CHECK(oxppPsnr(zeros, bytes(51, 0, 0, 0), score, NULL, 0, NULL) == 0 && holds(score, (float[]){20}));
    CHECK(oxppQualityIndex(bytes(1, 3, 1, 3), bytes(3, 1, 3, 1), score, NULL, 0, NULL) == 0);
    CHECK(holds(score, (float[]){-1}));

    OxppSimilaritySettings similarity = oxppSimilarityDefaults();
    size_t size = 0;
    float got = 0;
    CHECK(oxppGetSimilarityScratchBytes((NppiSize){2, 2}, OXPP_CHANNELS_C1, &similarity, &size) == 0);
    void *scratch = row(OXPP_ELEMENT_U8, (int)size, NULL)->data;
    CHECK(oxppSimilarity(bytes(100, 100, 100, 100), bytes(50, 50, 50, 50), score, &similarity, scratch, size, NULL) == 0);
    download(score, &got);
    CHECK(got > 0.8f && got < 0.801f);

    similarity.method = OXPP_SIMILARITY_METHOD_MULTI_SCALE;
    CHECK(oxppSimilarity(a, b, score, &similarity, NULL, 0, NULL) == NPP_SIZE_ERROR);
    CHECK(oxppGetSimilarityScratchBytes((NppiSize){2, 2}, 9, NULL, &size) == NPP_NOT_SUPPORTED_MODE_ERROR);
    CHECK(oxppNormDiff(a, row(OXPP_ELEMENT_U8, 4, NULL), NULL, real, NULL, NULL, 0, NULL) == NPP_SIZE_ERROR);
    CHECK(oxppNorm(a, real, real, NULL, NULL, 0, NULL) == NPP_DATA_TYPE_ERROR);
}

static void signals(void) {
    const OxppImage *shorts = row(OXPP_ELEMENT_I16, 4, (Npp16s[]){30000, -30001, 30001, 30002});
    const OxppImage *ints = row(OXPP_ELEMENT_I32, 4, (int[]){1, 2, 4, 8}), *sums = row(OXPP_ELEMENT_I32, 4, NULL);
    const OxppImage *narrow = row(OXPP_ELEMENT_I16, 1, NULL), *wide = row(OXPP_ELEMENT_I64, 1, NULL);
    OxppScalingSettings scaling = oxppScalingDefaults();
    CHECK(oxppSumScaled(shorts, narrow, &scaling, NULL, 0, NULL) == 0 && holds(narrow, (Npp16s[]){32767}));
    scaling.scale = 2;
    CHECK(oxppSumScaled(shorts, narrow, &scaling, NULL, 0, NULL) == 0 && holds(narrow, (Npp16s[]){15000}));
    CHECK(oxppDotScaled(shorts, ints, wide, &scaling, NULL, 0, NULL) == 0 && holds(wide, (Npp64s[]){82504}));
    scaling.scale = -2;
    CHECK(oxppMeanScaled(ints, narrow, &scaling, NULL, 0, NULL) == 0 && holds(narrow, (Npp16s[]){15}));
    CHECK(oxppCountBetween(ints, (double[]){1}, (double[]){8}, wide, NULL, 0, NULL) == 0 && holds(wide, (Npp64s[]){2}));
    const OxppImage *logarithm = row(OXPP_ELEMENT_F32, 1, NULL), *halves = row(OXPP_ELEMENT_F32, 2, (float[]){0.5f, 4});
    CHECK(oxppSumLn(halves, logarithm, NULL, 0, NULL) == 0 && holds(logarithm, (float[]){0.69314718f}));
    OxppZeroCrossingsSettings crossings = oxppZeroCrossingsDefaults();
    CHECK(oxppZeroCrossings(shorts, narrow, &crossings, NULL, 0, NULL) == 0 && holds(narrow, (Npp16s[]){2}));
    OxppMinMaxIndicesSettings indices = oxppMinMaxIndicesDefaults();
    CHECK(oxppMinMaxIndices(shorts, narrow, wide, NULL, NULL, &indices, NULL, 0, NULL) == 0);
    CHECK(holds(narrow, (Npp16s[]){-30001}) && holds(wide, (Npp64s[]){1}));
    indices.of_magnitudes = 1;
    CHECK(oxppMinMaxIndices(shorts, narrow, wide, NULL, NULL, &indices, NULL, 0, NULL) == 0);
    CHECK(holds(narrow, (Npp16s[]){30000}) && holds(wide, (Npp64s[]){0}));

    OxppCumulativeSumSettings running = oxppCumulativeSumDefaults();
    size_t size = 0;
    CHECK(oxppGetCumulativeSumScratchBytes((NppiSize){4, 1}, &size) == 0 && size > 0);
    void *scratch = row(OXPP_ELEMENT_U8, (int)size, NULL)->data;
    CHECK(oxppCumulativeSum(ints, sums, &running, scratch, size, NULL) == 0 && holds(sums, (int[]){1, 3, 7, 15}));
    running.is_exclusive = 1;
    CHECK(oxppCumulativeSum(ints, ints, &running, NULL, 0, NULL) == 0 && holds(ints, (int[]){0, 1, 3, 7}));

    CHECK(oxppDotScaled(ints, shorts, wide, NULL, NULL, 0, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppMinMaxIndices(shorts, NULL, wide, NULL, NULL, NULL, NULL, 0, NULL) == NPP_NULL_POINTER_ERROR);
    CHECK(oxppCumulativeSum(ints, row(OXPP_ELEMENT_I32, 3, NULL), NULL, NULL, 0, NULL) == NPP_SIZE_ERROR);
}

static void histograms(void) {
    const OxppImage *pairs = image(OXPP_ELEMENT_U8, OXPP_CHANNELS_C2, 3, 1, (Npp8u[]){2, 0, 5, 7, 9, 200});
    const OxppImage counts[] = {*row(OXPP_ELEMENT_I32, 4, NULL), *row(OXPP_ELEMENT_I32, 2, NULL)};
    CHECK(oxppHistogramEven(pairs, (double[]){0, 0}, (double[]){10, 256}, counts, NULL, NULL) == 0);
    CHECK(holds(&counts[0], (int[]){1, 0, 1, 1}) && holds(&counts[1], (int[]){2, 1}));
    const OxppImage levels[] = {*row(OXPP_ELEMENT_I32, 5, (int[]){0, 1, 6, 7, 9}), *row(OXPP_ELEMENT_I32, 3, (int[]){0, 7, 201})};
    CHECK(oxppHistogramRange(pairs, levels, counts, NULL) == 0);
    CHECK(holds(&counts[0], (int[]){0, 2, 0, 0}) && holds(&counts[1], (int[]){1, 2}));

    CHECK(oxppHistogramRange(pairs, counts, counts, NULL) < 0);
    CHECK(oxppHistogramRange(pairs, NULL, counts, NULL) == NPP_NULL_POINTER_ERROR);
    CHECK(oxppHistogramEven(row(OXPP_ELEMENT_F32, 1, NULL), (double[]){0}, (double[]){1}, counts, NULL, NULL) == NPP_DATA_TYPE_ERROR);
}

static void integrals(void) {
    const OxppImage *src = row(OXPP_ELEMENT_U8, 2, (Npp8u[]){1, 8}), *deviation = row(OXPP_ELEMENT_I32, 1, NULL);
    const OxppImage *sums = image(OXPP_ELEMENT_I32, OXPP_CHANNELS_C1, 3, 2, NULL);
    const OxppImage *squares = image(OXPP_ELEMENT_I32, OXPP_CHANNELS_C1, 3, 2, NULL);
    CHECK(oxppIntegral(src, sums, 5, NULL) == 0 && holds(sums, (int[]){5, 5, 5, 5, 6, 14}));
    CHECK(oxppSqrIntegral(src, sums, squares, 0, 0, NULL) == 0 && holds(squares, (int[]){0, 0, 0, 0, 1, 65}));
    OxppRectStdDevSettings settings = oxppRectStdDevDefaults();
    CHECK(oxppRectStdDev(sums, squares, deviation, &settings, NULL) == NPP_OUT_OFF_RANGE_ERROR);
    settings.window.size.width = 2, settings.window.size.height = 1;
    CHECK(oxppRectStdDev(sums, squares, deviation, &settings, NULL) == 0 && holds(deviation, (int[]){4}));
    settings.truncates = 1;
    CHECK(oxppRectStdDev(sums, squares, deviation, &settings, NULL) == 0 && holds(deviation, (int[]){3}));

    CHECK(oxppIntegral(src, sums, 0.5, NULL) == NPP_BAD_ARGUMENT_ERROR);
    CHECK(oxppIntegral(src, deviation, 0, NULL) == NPP_SIZE_ERROR);
}

int main(void) {
    sums();
    extremes();
    differences();
    signals();
    histograms();
    integrals();
    return 0;
}
