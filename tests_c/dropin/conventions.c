/* Prints what differs among NPP's releases, as a program that was written for the headers' release sees it. */
#include <npp.h>
#include <stdio.h>
#include <string.h>

#define VERSION (10000 * NPP_VER_MAJOR + 100 * NPP_VER_MINOR + NPP_VER_PATCH)
#if VERSION < 120205
typedef int Count;
#else
typedef size_t Count;
#endif
#if VERSION < 120303
typedef int WatershedCount;
#else
typedef size_t WatershedCount;
#endif

static NppStreamContext context;
static const NppiSize SIZE = {2, 2};

static const char *size_queries(void) {
    Count counts[4];
    memset(counts, -1, sizeof counts);
    const NppStatus sum = nppiSumGetBufferHostSize_8u_C1R_Ctx(SIZE, &counts[0], context);
#if VERSION < 120101
    /* These releases declare the _Ctx form too, without a context, but do not export it. */
    const NppStatus histogram = nppiHistogramEvenGetBufferSize_8u_C1R(SIZE, 3, &counts[2]);
#else
    const NppStatus histogram = nppiHistogramEvenGetBufferSize_8u_C1R_Ctx(SIZE, 3, &counts[2], context);
#endif
    WatershedCount basins[2] = {-1, -1};
    const NppStatus watershed = nppiSegmentWatershedGetBufferSize_8u_C1R(SIZE, &basins[0]);
    if (watershed != sum || (!sum && (basins[0] < 1 || basins[0] > 1 << 20))) return "unlike the watershed's";
    if (basins[1] != (WatershedCount)-1 || counts[1] != (Count)-1 || counts[3] != (Count)-1) return "overrun";
    if (sum || histogram) return counts[0] == (Count)-1 && counts[2] == (Count)-1 ? "refused" : "half refused";
    return counts[0] > 0 && counts[0] < 1 << 20 && counts[2] == counts[0] ? "fit" : "wrong";
}

int main(void) {
    Npp8u luma[4] = {235, 235, 235, 235}, chroma[2] = {128, 128}, rgb[12] = {0}, row[4] = {0, 40, 80, 120}, out[4] = {0};
    const Npp8u *planes[2] = {luma, chroma};
    const NppLibraryVersion *version = nppGetLibVersion();
    printf("%d.%d.%d, queries %s", version->major, version->minor, version->build, size_queries());
    printf(", step error %s", nppiRGBToGray_8u_C3C1R_Ctx(rgb, 6, out, 1, SIZE, context) == NPP_STEP_ERROR ? "same" : "other");

    nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx(planes, 2, rgb, 6, SIZE, context);
    printf(", white %d", rgb[0]);
#if VERSION >= 120101
    const Npp32f halving[3][4] = {{0.5f, 0, 0, -35}, {0, 1, 0, 0}, {0, 0, 1, 0}};
    int steps[2] = {2, 2};
    const NppStatus status = nppiNV12ToRGB_8u_ColorTwist32f_P2C3R_Ctx(planes, steps, rgb, 6, SIZE, halving, context);
    printf(", constants %s", status ? "refused" : rgb[0] == 100 ? "first" : rgb[0] == 83 ? "last" : "wrong");
#endif
    const NppiSize from = {4, 1}, to = {2, 1};
    const NppiRect source = {0, 0, 4, 1}, destination = {0, 0, 2, 1};
    nppiResize_8u_C1R_Ctx(row, 4, from, source, out, 4, to, destination, NPPI_INTER_LINEAR, context);
    printf(", halved %d\n", out[1]);

    /* NPP_BORDER_MIRROR_REFL, which only the newest headers name. */
    const NppiSize window = {3, 1};
    const NppiPoint origin = {0, 0}, last = {2, 0};
    const NppStatus boxed = nppiFilterBoxBorder_8u_C1R_Ctx(row, 4, from, origin, out, 4, from, window, last, (NppiBorderType)5, context);
    Npp8u *signal = nppsMalloc_8u(100);
    nppsFree(signal);
    return boxed || out[0] != 13 || out[1] != 13 || !signal;
}
