/* The pipeline handle against NPP's separate calls, on the GPU if there is one. */

#include <limits.h>
#include <oxpp.h>
#include <string.h>

#include "check.h"

enum { WIDTH = 211, HEIGHT = 37, ROW = 3 * WIDTH };

static const NppiSize SIZE = {WIDTH, HEIGHT};
static NppStreamContext context;
static int step;

static Npp8u* noise(unsigned seed) {
    static Npp8u pixels[ROW * HEIGHT];
    Npp8u* image = nppiMalloc_8u_C3(WIDTH, HEIGHT, &step);
    int i;
    for (i = 0; i < COUNT(pixels); ++i) pixels[i] = (Npp8u)((seed = seed * 1664525u + 1013904223u) >> 24);
    CHECK(image && oxppCopy2D(pixels, ROW, image, step, ROW, HEIGHT, context) == NPP_SUCCESS);
    return image;
}

static int same(const Npp8u* a, const Npp8u* b) {
    static Npp8u first[ROW * HEIGHT], second[ROW * HEIGHT];
    CHECK(oxppCopy2D(a, step, first, ROW, ROW, HEIGHT, context) == NPP_SUCCESS);
    CHECK(oxppCopy2D(b, step, second, ROW, ROW, HEIGHT, context) == NPP_SUCCESS);
    return memcmp(first, second, sizeof first) == 0;
}

static int blames(const char* argument) { return strstr(oxppGetLastErrorMessage(), argument) != NULL; }

static void equals_the_separate_calls(void) {
    const Npp64f gains[3] = {0.5, 1.25, 3}, levels[3] = {20, 40, 60};
    const Npp32f float_gains[3] = {0.5f, 1.25f, 3};
    const Npp8u byte_levels[3] = {20, 40, 60};
    const NppiSize mask = {5, 3};
    const NppiPoint anchor = {1, 2}, origin = {0, 0};
    Npp8u *src = noise(1), *other = noise(2), *want = noise(3), *got = noise(4), *between = noise(5);
    int float_step;
    Npp32f* floats = nppiMalloc_32f_C3(WIDTH, HEIGHT, &float_step);
    OxppPipeline* pipeline;

    CHECK(nppiSub_8u_C3RSfs_Ctx(other, step, src, step, between, step, SIZE, -1, context) == NPP_SUCCESS);
    CHECK(nppiSqrt_8u_C3IRSfs_Ctx(between, step, SIZE, -3, context) == NPP_SUCCESS);
    CHECK(nppiConvert_8u32f_C3R_Ctx(between, step, floats, float_step, SIZE, context) == NPP_SUCCESS);
    CHECK(nppiMulC_32f_C3IR_Ctx(float_gains, floats, float_step, SIZE, context) == NPP_SUCCESS);
    CHECK(nppiConvert_32f8u_C3R_Ctx(floats, float_step, between, step, SIZE, NPP_RND_NEAR, context) == NPP_SUCCESS);
    CHECK(nppiFilterBoxBorder_8u_C3R_Ctx(between, step, SIZE, origin, want, step, SIZE, mask, anchor,
                                         NPP_BORDER_REPLICATE, context) == NPP_SUCCESS);
    CHECK(nppiThreshold_8u_C3IR_Ctx(want, step, SIZE, byte_levels, NPP_CMP_LESS, context) == NPP_SUCCESS);

    CHECK(oxppPipelineCreate(&pipeline, SIZE, NPP_8U, NPP_CH_3) == NPP_SUCCESS);
    CHECK(oxppPipelineImage(pipeline, OXPP_SUB, other, step, -1) == NPP_SUCCESS);
    CHECK(oxppPipelineUnary(pipeline, OXPP_SQRT, -3) == NPP_SUCCESS);
    CHECK(oxppPipelineConvert(pipeline, NPP_32F) == NPP_SUCCESS);
    CHECK(oxppPipelineConstant(pipeline, OXPP_MUL, gains, 0) == NPP_SUCCESS);
    CHECK(oxppPipelineConvert(pipeline, NPP_8U) == NPP_SUCCESS);
    CHECK(oxppPipelineFilter(pipeline, OXPP_FILTER_BOX, mask, anchor, OXPP_BORDER_REPLICATE, NULL) == NPP_SUCCESS);
    CHECK(oxppPipelineThreshold(pipeline, NPP_CMP_LESS, levels, levels) == NPP_SUCCESS);
    CHECK(oxppPipelinePlan(pipeline, OXPP_MEMORY_AUTO) == NPP_SUCCESS);
    CHECK(!same(got, want));
    CHECK(oxppPipelineRun_Ctx(pipeline, src, step, got, step, context) == NPP_SUCCESS && same(got, want));
    CHECK(oxppPipelineRun_Ctx(pipeline, src, step, src, step, context) == NPP_SUCCESS && same(src, want));
    CHECK(oxppPipelineDestroy(pipeline) == NPP_SUCCESS);
    nppiFree(src), nppiFree(other), nppiFree(want), nppiFree(got), nppiFree(between), nppiFree(floats);
}

static void filters_then_resizes(void) {
    const Npp32f taps[2] = {0.5f, 0.5f}, src[4] = {0, 4, 8, 16};
    const NppiSize from = {4, 1}, to = {2, 1};
    Npp32f dst[2] = {0};
    OxppPipeline* pipeline;
    CHECK(oxppPipelineCreate(&pipeline, from, NPP_32F, NPP_CH_1) == NPP_SUCCESS);
    CHECK(oxppPipelineFilterSeparable(pipeline, taps, 2, 1, taps, 2, 1, OXPP_BORDER_REPLICATE, NULL) == NPP_SUCCESS);
    CHECK(oxppPipelineResize(pipeline, to, NPPI_INTER_NN) == NPP_SUCCESS);
    CHECK(oxppPipelinePlan(pipeline, OXPP_MEMORY_HOST) == NPP_SUCCESS);
    CHECK(oxppPipelineRun_Ctx(pipeline, src, sizeof src, dst, sizeof dst, context) == NPP_SUCCESS);
    CHECK(dst[0] == 2 && dst[1] == 12);
    CHECK(oxppPipelineDestroy(pipeline) == NPP_SUCCESS);
}

static void refusals(void) {
    const NppiSize two = {2, 1}, empty = {0, 1}, huge = {INT_MAX, INT_MAX};
    const NppiPoint outside = {2, 0};
    const Npp64f three = 3;
    Npp32f values[4] = {2, 5, -1, -1};
    OxppPipeline* pipeline = (OxppPipeline*)values;

    CHECK(oxppPipelineCreate(NULL, two, NPP_32F, NPP_CH_1) == NPP_NULL_POINTER_ERROR);
    CHECK(oxppPipelineCreate(&pipeline, empty, NPP_32F, NPP_CH_1) == NPP_SIZE_ERROR && !pipeline && blames("oSize"));
    CHECK(oxppPipelineCreate(&pipeline, two, NPP_64F, NPP_CH_1) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppPipelineCreate(&pipeline, two, NPP_32F, NPP_CH_P3) == NPP_NUMBER_OF_CHANNELS_ERROR);
    CHECK(oxppPipelineUnary(NULL, OXPP_SQR, 0) == NPP_NULL_POINTER_ERROR && blames("hPipeline"));
    CHECK(oxppPipelineDestroy(NULL) == NPP_SUCCESS);

    CHECK(oxppPipelineCreate(&pipeline, huge, NPP_32F, NPP_CH_4) == NPP_SUCCESS);
    CHECK(oxppPipelinePlan(pipeline, OXPP_MEMORY_HOST) < 0 && blames("hPipeline"));
    CHECK(oxppPipelineDestroy(pipeline) == NPP_SUCCESS);

    CHECK(oxppPipelineCreate(&pipeline, two, NPP_32F, NPP_CH_1) == NPP_SUCCESS);
    CHECK(oxppPipelinePlan(pipeline, OXPP_MEMORY_HOST) == NPP_SUCCESS);
    CHECK(oxppPipelineUnary(pipeline, OXPP_SQR, 0) == NPP_SUCCESS);
    CHECK(oxppPipelineRun_Ctx(pipeline, values, 8, values + 2, 8, context) == NPP_BAD_ARGUMENT_ERROR && blames("planned"));
    CHECK(oxppPipelinePlan(pipeline, OXPP_MEMORY_HOST) == NPP_SUCCESS);

    CHECK(oxppPipelineUnary(pipeline, OXPP_NOT, 0) == NPP_DATA_TYPE_ERROR && blames("NPP_32F"));
    CHECK(oxppPipelineUnary(pipeline, OXPP_SQR, 1) == NPP_BAD_ARGUMENT_ERROR && blames("nScaleFactor"));
    CHECK(oxppPipelineUnary(pipeline, (OxppUnary)OXPP_ADD, 0) == NPP_NOT_SUPPORTED_MODE_ERROR);
    CHECK(oxppPipelineConstant(pipeline, OXPP_ADD, NULL, 0) == NPP_NULL_POINTER_ERROR && blames("aConstants"));
    OxppPipeline *of_bytes;
    const double inexact[] = {0.5, -10, 256}, overflowing = 1e39;
    CHECK(oxppPipelineCreate(&of_bytes, (NppiSize){2, 1}, NPP_8U, NPP_CH_1) == NPP_SUCCESS);
    for (int i = 0; i < COUNT(inexact); ++i) {
        CHECK(oxppPipelineConstant(of_bytes, OXPP_MUL, inexact + i, 0) == NPP_BAD_ARGUMENT_ERROR && blames("aConstants"));
        CHECK(oxppPipelineThreshold(of_bytes, NPP_CMP_LESS, inexact + i, &three) == NPP_BAD_ARGUMENT_ERROR);
    }
    oxppPipelineDestroy(of_bytes);
    CHECK(oxppPipelineConstant(pipeline, OXPP_ADD, &overflowing, 0) == NPP_BAD_ARGUMENT_ERROR && blames("aConstants"));
    CHECK(oxppPipelineImage(pipeline, OXPP_ADD, NULL, 8, 0) == NPP_NULL_POINTER_ERROR && blames("pImage"));
    CHECK(oxppPipelineThreshold(pipeline, NPP_CMP_EQ, &three, &three) == NPP_NOT_SUPPORTED_MODE_ERROR);
    CHECK(oxppPipelineConvert(pipeline, NPP_64F) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppPipelineFilter(pipeline, OXPP_FILTER_MAX, two, outside, OXPP_BORDER_WRAP, NULL) == NPP_ANCHOR_ERROR);
    CHECK(oxppPipelineResize(pipeline, empty, NPPI_INTER_NN) == NPP_SIZE_ERROR);
    CHECK(oxppPipelineResize(pipeline, two, 99) == NPP_INTERPOLATION_ERROR);
    CHECK(oxppPipelinePlan(pipeline, (OxppMemory)7) == NPP_NOT_SUPPORTED_MODE_ERROR);
    CHECK(oxppPipelineRun_Ctx(pipeline, NULL, 8, values + 2, 8, context) == NPP_NULL_POINTER_ERROR);
    CHECK(oxppPipelineRun_Ctx(pipeline, (char*)values + 1, 8, values + 2, 8, context) < 0 && blames("pSrc"));
    CHECK(values[2] == -1 && values[3] == -1);

    /* None of that changed the steps or dropped the plan. */
    CHECK(oxppPipelineRun_Ctx(pipeline, values, 8, values + 2, 8, context) == NPP_SUCCESS);
    CHECK(values[2] == 4 && values[3] == 25);
    CHECK(oxppPipelineDestroy(pipeline) == NPP_SUCCESS);
}

int main(void) {
    equals_the_separate_calls();
    filters_then_resizes();
    refusals();
    return 0;
}
