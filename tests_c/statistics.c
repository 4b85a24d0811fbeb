/* The statistics functions' queries, optional outputs and refusals, on host memory. */

#include <npp.h>
#include <stdint.h>
#include <string.h>

#include "check.h"

enum { SIDE = 400, GUARD = 64, DIRT = 0xa5 };

static const NppiSize SIZE = {SIDE, SIDE};
static NppStreamContext context;
static Npp8u image[SIDE * SIDE * 3], buffer[1 << 20];

static void queries_write_one_size_t(void) {
    size_t answers[3] = {SIZE_MAX, SIZE_MAX, SIZE_MAX};
    const NppiSize negative = {-1, 1}, huge = {INT32_MAX, INT32_MAX};
    CHECK(nppiMeanStdDevGetBufferHostSize_32f_C1R_Ctx(SIZE, &answers[1], context) == NPP_SUCCESS);
    CHECK(answers[0] == SIZE_MAX && answers[1] > 0 && answers[1] < 50000 && answers[2] == SIZE_MAX);
    CHECK(nppiHistogramEvenGetBufferSize_8u_C1R_Ctx(SIZE, 257, &answers[0], context) == NPP_SUCCESS && answers[0] > 0);
    CHECK(nppiSumGetBufferHostSize_8u_C1R_Ctx(SIZE, NULL, context) == NPP_NULL_POINTER_ERROR);
    CHECK(nppiSumGetBufferHostSize_8u_C1R_Ctx(negative, answers, context) == NPP_SIZE_ERROR);
    CHECK(nppiWMSSSIMGetBufferHostSize_8u_C3R_Ctx(huge, answers, context) == NPP_SUCCESS && answers[0] > UINT32_MAX);
}

typedef NppStatus Query(NppiSize, size_t*, NppStreamContext);
typedef NppStatus Measure(const Npp8u*, int, const Npp8u*, int, NppiSize, Npp32f*, Npp8u*, NppStreamContext);

static void stays_within_its_query(Query* query, Measure* measure) {
    size_t bytes, i;
    Npp32f results[3];
    CHECK(query(SIZE, &bytes, context) == NPP_SUCCESS && bytes + 2 * GUARD < sizeof buffer);
    memset(buffer, DIRT, sizeof buffer);
    CHECK(measure(image, 3 * SIDE, image, 3 * SIDE, SIZE, results, buffer + GUARD + 1, context) == NPP_SUCCESS);
    CHECK(results[0] > 0.99999f && results[0] < 1.00001f);
    for (i = 0; i < sizeof buffer; ++i) CHECK(buffer[i] == DIRT || (i > GUARD && i <= GUARD + bytes));
}

static void some_outputs_are_optional(void) {
    const Npp8u pixels[4] = {5, 9, 1, 5};
    const NppiSize size = {2, 2};
    Npp64f mean = 0;
    Npp8u value = 0;
    NppiPoint place = {7, 7};
    CHECK(nppiMean_StdDev_8u_C1R_Ctx(pixels, 2, size, buffer, &mean, NULL, context) == NPP_SUCCESS && mean == 5);
    CHECK(nppiMean_StdDev_8u_C1R_Ctx(pixels, 2, size, buffer, NULL, NULL, context) == NPP_NULL_POINTER_ERROR);
    CHECK(nppiMinMaxIndx_8u_C1R_Ctx(pixels, 2, size, NULL, &value, NULL, &place, buffer, context) == NPP_SUCCESS);
    CHECK(value == 9 && place.x == 1 && place.y == 0);
    CHECK(nppiMinMaxIndx_8u_C1R_Ctx(pixels, 2, size, &value, NULL, NULL, NULL, buffer, context) == NPP_SUCCESS && value == 1);
    CHECK(nppiMinMaxIndx_8u_C1R_Ctx(pixels, 2, size, NULL, NULL, NULL, NULL, buffer, context) == NPP_NULL_POINTER_ERROR);
}

static void refusals(void) {
    const NppiSize narrow = {15, SIDE};
    const NppiRect flat = {0, 0, 3, 0};
    Npp64f real = 0;
    Npp32f single = 0;
    Npp32s counts[4] = {0}, *planes[3] = {NULL, NULL, NULL}, lengths[3] = {2, 2, 2};
    CHECK(nppiSum_8u_C1R_Ctx(image, SIDE, SIZE, NULL, &real, context) == NPP_NULL_POINTER_ERROR);
    CHECK(nppiMean_StdDev_8u_C3CR_Ctx(image, 3 * SIDE, SIZE, 4, buffer, &real, NULL, context) == NPP_COI_ERROR);
    CHECK(nppiCountInRange_8u_C1R_Ctx(image, SIDE, SIZE, counts, 7, 3, buffer, context) == NPP_RANGE_ERROR);
    CHECK(nppiHistogramEven_8u_C1R_Ctx(image, SIDE, SIZE, counts, 1, 0, 9, buffer, context) == NPP_HISTOGRAM_NUMBER_OF_LEVELS_ERROR);
    planes[0] = counts;
    CHECK(nppiHistogramEven_8u_C3R_Ctx(image, 3 * SIDE, SIZE, planes, lengths, counts + 1, lengths, buffer, context) == NPP_NULL_POINTER_ERROR);
    CHECK(nppiEvenLevelsHost_32s(counts, 1, 0, 9) == NPP_HISTOGRAM_NUMBER_OF_LEVELS_ERROR);
    CHECK(nppiEvenLevelsHost_32s(NULL, 4, 0, 9) == NPP_NULL_POINTER_ERROR);
    CHECK(nppiWMSSSIM_8u_C1R_Ctx(image, SIDE, image, SIDE, narrow, &single, buffer, context) == NPP_SIZE_ERROR);
    CHECK(nppiRectStdDev_32s32f_C1R_Ctx(counts, 4096, &real, 4096, &single, 4096, narrow, flat, context) == NPP_SIZE_ERROR);
    CHECK(real == 0 && single == 0 && counts[0] == 0);
}

int main(void) {
    int i;
    for (i = 0; i < COUNT(image); ++i) image[i] = (Npp8u)(i * 7 % 251);
    queries_write_one_size_t();
    stays_within_its_query(nppiSSIMGetBufferHostSize_8u_C3R_Ctx, nppiSSIM_8u_C3R_Ctx);
    stays_within_its_query(nppiMSSSIMGetBufferHostSize_8u_C1R_Ctx, nppiMSSSIM_8u_C1R_Ctx);
    stays_within_its_query(nppiWMSSSIMGetBufferHostSize_8u_C1R_Ctx, nppiWMSSSIM_8u_C1R_Ctx);
    some_outputs_are_optional();
    refusals();
    return 0;
}
