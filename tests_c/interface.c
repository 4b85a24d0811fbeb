/* The C interface as a C99 program sees it, on whichever device nppiMalloc picks. */
#include <convolutionSeparable_common.h>
#include <limits.h>
#include <math.h>
#include <oxpp.h>
#include <stdint.h>
#include <string.h>

#include "check.h"

static const NppStreamContext ctx = {0};
static const NppiPoint origin = {0, 0};

static int message_has(const char *text) { return strstr(oxppGetLastErrorMessage(), text) != NULL; }

/* A tight copy of `data` in the default memory. */
static void *upload(const void *data, int bytes) {
    int step;
    void *copy = nppiMalloc_8u_C1(bytes, 1, &step);
    CHECK(copy && oxppCopy2D(data, bytes, copy, step, bytes, 1, ctx) == NPP_SUCCESS);
    return copy;
}

static void download(const void *from, void *to, int bytes) { CHECK(oxppCopy2D(from, bytes, to, bytes, bytes, 1, ctx) == NPP_SUCCESS); }

static void test_version(void) {
    const NppLibraryVersion *version = nppGetLibVersion();
    CHECK(version->major * 1000 + version->minor * 100 + version->build == NPP_VERSION);
    CHECK(strlen(oxppGetVersion()) >= 5);
}

#define CHECK_MALLOC(type, channels)                                                     \
    do {                                                                                 \
        int step = 0;                                                                    \
        Npp##type *image = nppiMalloc_##type##_C##channels(513, 2, &step);               \
        CHECK(image && step % 64 == 0 && (uintptr_t)image % 64 == 0);                    \
        const int row = 513 * channels * (int)sizeof *image;                             \
        CHECK(step >= row && step < row + 512);                                          \
        nppiFree(image);                                                                 \
    } while (0)
#define CHECK_MALLOCS(type) CHECK_MALLOC(type, 1); CHECK_MALLOC(type, 2); CHECK_MALLOC(type, 3); CHECK_MALLOC(type, 4)

static void test_nppi_malloc(void) {
    CHECK_MALLOCS(8u); CHECK_MALLOCS(16u); CHECK_MALLOCS(16sc); CHECK_MALLOCS(32sc); CHECK_MALLOCS(32f); CHECK_MALLOCS(32fc);
    CHECK_MALLOC(16s, 1); CHECK_MALLOC(16s, 2); CHECK_MALLOC(16s, 4);
    CHECK_MALLOC(32s, 1); CHECK_MALLOC(32s, 3); CHECK_MALLOC(32s, 4);
    int step = 7;
    CHECK(!nppiMalloc_8u_C1(0, 1, &step) && message_has("nppiMalloc_8u_C1: nWidthPixels"));
    CHECK(!nppiMalloc_8u_C1(1, -1, &step) && message_has("nHeightPixels"));
    CHECK(!nppiMalloc_32f_C4(INT_MAX / 8, 1, &step) && step == 7);
    CHECK(!nppiMalloc_8u_C1(1, 1, NULL) && message_has("pStepBytes"));
    nppiFree(NULL);
}

static void test_allocation_and_copies(void) {
    enum { WIDTH = 37, HEIGHT = 5, PIXEL = 3, ROW = WIDTH * PIXEL };
    const OxppMemory kinds[] = {OXPP_MEMORY_HOST, OXPP_MEMORY_HOST_TIGHT, OXPP_MEMORY_AUTO, OXPP_MEMORY_PINNED, OXPP_MEMORY_DEVICE};
    const int usable = oxppGetDefaultMemory() == OXPP_MEMORY_DEVICE ? 5 : 3;
    Npp8u sent[HEIGHT][ROW], received[HEIGHT][ROW + 1];
    for (int i = 0; i < HEIGHT * ROW; ++i) sent[i / ROW][i % ROW] = (Npp8u)(i * 7);
    for (int pair = 0; pair < usable * usable; ++pair) {
        void *from, *to;
        int from_step, to_step;
        CHECK(oxppMalloc2D(&from, &from_step, WIDTH, HEIGHT, PIXEL, kinds[pair / usable]) == NPP_SUCCESS);
        CHECK(oxppMalloc2D(&to, &to_step, WIDTH, HEIGHT, PIXEL, kinds[pair % usable]) == NPP_SUCCESS);
        CHECK(kinds[pair % usable] == OXPP_MEMORY_HOST_TIGHT ? to_step == ROW : to_step % 64 == 0);
        memset(received, 0xee, sizeof received);
        CHECK(oxppCopy2D(sent, ROW, from, from_step, ROW, HEIGHT, ctx) == NPP_SUCCESS);
        CHECK(oxppCopy2D(from, from_step, to, to_step, ROW, HEIGHT, ctx) == NPP_SUCCESS);
        CHECK(oxppCopy2D(to, to_step, received[HEIGHT - 1], -(ROW + 1), ROW, HEIGHT, ctx) == NPP_SUCCESS);
        for (int y = 0; y < HEIGHT; ++y) CHECK(!memcmp(sent[y], received[HEIGHT - 1 - y], ROW) && received[y][ROW] == 0xee);
        CHECK(oxppFree2D(from) == NPP_SUCCESS && oxppFree2D(to) == NPP_SUCCESS);
    }
    for (int kind = 0; kind < usable; ++kind) {
        void *data = sent;
        int step;
        CHECK(oxppMalloc2D(&data, &step, 1, 0, 1, kinds[kind]) == NPP_SIZE_ERROR && !data);
        CHECK(oxppMalloc2D(&data, &step, INT_MAX, INT_MAX, INT_MAX, kinds[kind]) == NPP_SIZE_ERROR);
        CHECK(oxppMalloc2D(&data, &step, 1 << 30, INT_MAX, 1, kinds[kind]) == NPP_MEMORY_ALLOCATION_ERR);
    }
    void *data;
    int step;
    CHECK(oxppMalloc2D(&data, &step, 1, 1, 1, (OxppMemory)7) == NPP_NOT_SUPPORTED_MODE_ERROR && message_has("eMemory"));
    CHECK(oxppCopy2D(sent, ROW - 1, received, ROW, ROW, 2, ctx) == NPP_STEP_ERROR && message_has("nSrcStep"));
    if (!oxppGetGpuName()) CHECK(message_has("nvcc") || message_has("no GPU is usable"));
    CHECK(oxppSynchronize(ctx) == NPP_SUCCESS);
}

static void test_borders(void) {
    /* One tap, three pixels off centre, shows what lies left of the row 1 2 3. */
    const float row[] = {1, 2, 3}, shift[] = {0, 0, 0, 1}, one[] = {1}, nine[] = {9};
    const struct { int border; float npp[3], oxpp[3]; } cases[] = {
        {NPP_BORDER_UNDEFINED, {1, 1, 1}, {0}},  {NPP_BORDER_CONSTANT, {0, 0, 0}, {9, 9, 9}},
        {NPP_BORDER_REPLICATE, {1, 1, 1}, {1, 1, 1}}, {NPP_BORDER_WRAP, {1, 2, 3}, {1, 2, 3}},
        {NPP_BORDER_MIRROR, {2, 3, 2}, {2, 3, 2}},    {NPP_BORDER_MIRROR_REFL, {3, 2, 1}, {3, 2, 1}},
        {NPP_BORDER_MIRROR_REFL + 1, {0}, {0}},
    };
    const NppiSize size = {3, 1};
    float *src = upload(row, 12), *dst = upload(row, 12), *taps = upload(shift, 16), *unit = upload(one, 4), result[3];
    for (int i = 0; i < COUNT(cases); ++i) {
        NppStatus status = nppiFilterRowBorder_32f_C1R_Ctx(src, 12, size, origin, dst, 12, size, taps, 4, 0, (NppiBorderType)cases[i].border, ctx);
        download(dst, result, 12);
        CHECK(cases[i].border > NPP_BORDER_MIRROR_REFL ? status == NPP_NOT_SUPPORTED_MODE_ERROR : !status && !memcmp(result, cases[i].npp, 12));
        status = oxppFilterSeparable_32f_C1R_Ctx(src, 12, size, origin, dst, 12, size, taps, 4, 0, unit, 1, 0, (OxppBorder)cases[i].border, nine, ctx);
        download(dst, result, 12);
        const int is_unknown = cases[i].border < OXPP_BORDER_CONSTANT || cases[i].border > OXPP_BORDER_REFLECT;
        CHECK(is_unknown ? status == NPP_NOT_SUPPORTED_MODE_ERROR : !status && !memcmp(result, cases[i].oxpp, 12));
    }
    nppiFree(src), nppiFree(dst), nppiFree(taps), nppiFree(unit);
}

static void test_refusals(void) {
    const Npp32s before[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    Npp32s after[8], *taps = upload(before, 32);
    Npp16u *src = upload(before, 32), *dst = upload(before, 32);
    const NppiSize size = {4, 2};
    const NppiPoint beyond = {4, 0};
#define ROW_FILTER(source, step, offset, count, anchor, divisor) \
    nppiFilterRowBorder_16u_C1R_Ctx(source, step, size, offset, dst, 8, size, taps, count, anchor, divisor, NPP_BORDER_WRAP, ctx)
    CHECK(ROW_FILTER(NULL, 8, origin, 3, 1, 1) == NPP_NULL_POINTER_ERROR);
    CHECK(!strcmp(oxppGetLastErrorMessage(), "nppiFilterRowBorder_16u_C1R_Ctx: pSrc: the pointer is null"));
    CHECK(ROW_FILTER((Npp16u *)((char *)src + 1), 8, origin, 3, 1, 1) == NPP_ALIGNMENT_ERROR && message_has("pSrc"));
    CHECK(ROW_FILTER(src, 6, origin, 3, 1, 1) == NPP_STEP_ERROR && message_has("nSrcStep"));
    CHECK(ROW_FILTER(src, 9, origin, 3, 1, 1) == NPP_NOT_EVEN_STEP_ERROR && message_has("nSrcStep"));
    CHECK(ROW_FILTER(src, 8, beyond, 3, 1, 1) == NPP_OUT_OFF_RANGE_ERROR && message_has("oSrcOffset"));
    CHECK(ROW_FILTER(src, 8, origin, 0, 0, 1) == NPP_MASK_SIZE_ERROR && message_has("nMaskSize"));
    CHECK(ROW_FILTER(src, 8, origin, INT_MAX, 0, 1) == NPP_MASK_SIZE_ERROR);
    CHECK(ROW_FILTER(src, 8, origin, 3, 3, 1) == NPP_ANCHOR_ERROR && message_has("nAnchor"));
    CHECK(ROW_FILTER(src, 8, origin, 3, -1, 1) == NPP_ANCHOR_ERROR);
    CHECK(ROW_FILTER(src, 8, origin, 3, 1, 0) == NPP_DIVISOR_ERROR && message_has("nDivisor"));
    CHECK(nppiFilterGaussAdvanced_16u_C1R_Ctx(src, 8, dst, 8, size, 4, (Npp32f *)taps, ctx) == NPP_MASK_SIZE_ERROR && message_has("nFilterTaps"));
    CHECK(nppiConvert_16u16s_C1RSfs_Ctx(src, 8, (Npp16s *)dst, 8, size, (NppRoundMode)3, 0, ctx) == NPP_ROUND_MODE_NOT_SUPPORTED_ERROR);
    download(dst, after, 32);
    CHECK(!memcmp(before, after, 32));
    nppiFree(src), nppiFree(dst), nppiFree(taps);
}

/* NPP's recording has no case of these. */
#define CHECK_FUSED(T, type, lowest, highest)                                                                        \
    for (int layout = 0; layout < 3; ++layout) {                                                                     \
        const NppiChannels layouts[] = {NPP_CH_1, NPP_CH_3, NPP_CH_A4};                                              \
        const int channels = layout ? layout + 2 : 1, bytes = 12 * sizeof(T);                                        \
        const NppiSize size = {12 / channels, 1};                                                                    \
        const T a[12] = {1, 50, 9, 40, 100, 0, 7, 7, lowest, 3, 90, 20}, levels[] = {10, 30, 60}, values[] = {71, 72, 73}; \
        const T b[12] = {11, 5, 20, 9, 0, 60, 7, 99, highest, 34, 10, 50};                                           \
        T apart[12], in_place[12], *first = upload(a, bytes), *second = upload(b, bytes), *dst = upload(a, bytes);   \
        CHECK(!nppiFusedAbsDiff_Threshold_GTVal_Ctx(type, layouts[layout], first, bytes, second, bytes, dst, bytes, size, levels, values, ctx)); \
        CHECK(!nppiFusedAbsDiff_Threshold_GTVal_I_Ctx(type, layouts[layout], first, bytes, second, bytes, size, levels, values, ctx)); \
        download(dst, apart, bytes), download(first, in_place, bytes);                                               \
        for (int i = 0; i < 12; ++i) {                                                                               \
            const int c = i % channels;                                                                              \
            const double distance = fabs((double)a[i] - b[i]), want = c == 3 ? a[i] : distance > levels[c] ? values[c] : distance; \
            CHECK(apart[i] == want && in_place[i] == want);                                                          \
        }                                                                                                            \
        nppiFree(first), nppiFree(second), nppiFree(dst);                                                            \
    }

static void test_unrecorded_functions(void) {
    CHECK_FUSED(Npp8u, NPP_8U, 0, 255)
    CHECK_FUSED(Npp16u, NPP_16U, 0, 65535)
    CHECK_FUSED(Npp16s, NPP_16S, -32768, 32767)
    CHECK_FUSED(Npp32f, NPP_32F, -1e30f, 1e30f)

    Npp8u pixel[] = {255, 128, 100, 7};
    const Npp8u factors[] = {255, 128, 51, 0}, products[] = {255, 64, 20, 0};
    Npp8u *image = upload(pixel, 4), *table = upload(factors, 4);
    const NppiSize size = {1, 1};
    CHECK(nppiMulDeviceCScale_8u_C4IR_Ctx(table, image, 4, size, ctx) == NPP_SUCCESS);
    CHECK(nppiFusedAbsDiff_Threshold_GTVal_I_Ctx(NPP_32S, NPP_CH_1, image, 4, table, 4, size, factors, factors, ctx) == NPP_DATA_TYPE_ERROR);
    CHECK(nppiFusedAbsDiff_Threshold_GTVal_I_Ctx(NPP_8U, NPP_CH_4, image, 4, table, 4, size, factors, factors, ctx) == NPP_NUMBER_OF_CHANNELS_ERROR);
    CHECK(nppiFusedAbsDiff_Threshold_GTVal_I_Ctx(NPP_8U, NPP_CH_1, image, 4, table, 4, size, NULL, factors, ctx) == NPP_NULL_POINTER_ERROR);
    CHECK(message_has("pThreshold"));
    CHECK(nppiSet_32f_C1R_Ctx(0, (Npp32f *)image, 3, size, ctx) == NPP_STEP_ERROR);
    CHECK(nppiSet_32f_C1R_Ctx(0, (Npp32f *)image, 5, size, ctx) == NPP_NOT_EVEN_STEP_ERROR);
    const int order[] = {0, 1, 4, 2};
    CHECK(nppiSwapChannels_8u_C4IR_Ctx(image, 4, size, order, ctx) == NPP_BAD_ARGUMENT_ERROR && message_has("aDstOrder"));
    CHECK(nppiThreshold_8u_C1IR_Ctx(image, 4, size, 9, NPP_CMP_EQ, ctx) == NPP_NOT_SUPPORTED_MODE_ERROR);
    CHECK(nppiScale_8u32f_C1R_Ctx(table, 4, (Npp32f *)image, 4, size, 1, 1, ctx) == NPP_SCALE_RANGE_ERROR && message_has("nMin"));
    CHECK(nppiCopySubpix_8u_C1R_Ctx(table, 4, image, 4, size, 0, -0.5f, ctx) == NPP_RANGE_ERROR && message_has("nDy"));
    download(image, pixel, 4);
    CHECK(!memcmp(pixel, products, 4));
    nppiFree(image), nppiFree(table);
}

static void test_settings(void) {
    const int threads = oxppGetNumThreads();
    CHECK(oxppSetNumThreads(3) == NPP_SUCCESS && oxppGetNumThreads() == 3);
    CHECK(oxppSetNumThreads(-1) == NPP_BAD_ARGUMENT_ERROR && oxppGetNumThreads() == 3);
    CHECK(oxppSetNumThreads(0) == NPP_SUCCESS && oxppGetNumThreads() == threads);
    const OxppCpuLevel level = oxppGetCpuLevel();
    CHECK(oxppSetCpuLevel(OXPP_CPU_BASELINE) == NPP_SUCCESS && oxppGetCpuLevel() == OXPP_CPU_BASELINE);
    CHECK(oxppSetCpuLevel((OxppCpuLevel)3) == NPP_NOT_SUPPORTED_MODE_ERROR);
    CHECK(oxppSetCpuLevel(level) == NPP_SUCCESS);
}

static void test_sample_interface(int w, int h) {
    const int count = w * h, bytes = count * (int)sizeof(float);
    float kernel[KERNEL_LENGTH], *image = malloc(bytes), *by_cpu = malloc(bytes), *by_gpu = malloc(bytes);
    for (int i = 0; i < KERNEL_LENGTH; ++i) kernel[i] = (float)(i * 5 % 16);
    for (int i = 0; i < count; ++i) image[i] = (float)(i * 11 % 17);
    float *src = upload(image, bytes), *dst = upload(image, bytes);
    setConvolutionKernel(kernel);
    for (int columns = 0; columns < 2; ++columns) {
        (columns ? convolutionColumnCPU : convolutionRowCPU)(by_cpu, image, kernel, w, h, KERNEL_RADIUS);
        (columns ? convolutionColumnsGPU : convolutionRowsGPU)(dst, src, w, h);
        download(dst, by_gpu, bytes);
        for (int i = 0; i < count; ++i) {
            float sum = 0;
            for (int k = -KERNEL_RADIUS; k <= KERNEL_RADIUS; ++k) {
                const int x = i % w + (columns ? 0 : k), y = i / w + (columns ? k : 0);
                if (x >= 0 && x < w && y >= 0 && y < h) sum += image[y * w + x] * kernel[KERNEL_RADIUS - k];
            }
            CHECK(by_cpu[i] == sum && by_gpu[i] == sum);
        }
    }
    convolutionRowCPU(by_cpu, image, kernel, w, h, -1);
    CHECK(message_has("convolutionRowCPU: radius"));
    free(image), free(by_cpu), free(by_gpu), nppiFree(src), nppiFree(dst);
}

int main(void) {
    CHECK(*oxppGetLastErrorMessage() == 0);
    test_version();
    test_nppi_malloc();
    test_allocation_and_copies();
    test_borders();
    test_refusals();
    test_unrecorded_functions();
    test_settings();
    test_sample_interface(1, 1);
    test_sample_interface(3, 50);
    test_sample_interface(701, 37);
    printf("interface: passed on the %s\n", oxppGetDefaultMemory() == OXPP_MEMORY_DEVICE ? "GPU" : "CPU");
    return 0;
}
