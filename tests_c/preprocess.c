/* The named resizes and preprocessing through the C interface, on the GPU if there is one. */

#include <limits.h>
#include <oxpp.h>
#include <string.h>

#include "check.h"

enum { SIDE = 4, IMAGE = 3 * SIDE * SIDE, BYTES = 4096 };

static NppStreamContext context;

static void* uploaded(const void* data, int bytes) {
    Npp8u* memory = nppsMalloc_8u(BYTES);
    CHECK(memory && oxppCopy2D(data, bytes, memory, bytes, bytes, 1, context) == NPP_SUCCESS);
    return memory;
}

static int holds(const void* memory, const void* want, int bytes) {
    Npp8u got[BYTES];
    CHECK(oxppCopy2D(memory, bytes, got, bytes, bytes, 1, context) == NPP_SUCCESS);
    return memcmp(got, want, bytes) == 0;
}

static void nearest_has_each_convention(void) {
    const Npp8u row[5] = {0, 1, 2, 3, 4}, pillow[3] = {0, 2, 4}, opencv[3] = {0, 1, 3};
    const NppiSize from = {5, 1}, to = {3, 1};
    Npp8u *src = uploaded(row, 5), *dst = uploaded(row, 5);
    CHECK(oxppResize_8u_C1R_Ctx(src, 5, from, dst, 3, to, OXPP_CONVENTION_PILLOW, NPPI_INTER_NN, context) == NPP_SUCCESS);
    CHECK(holds(dst, pillow, 3));
    CHECK(oxppResize_8u_C1R_Ctx(src, 5, from, dst, 3, to, OXPP_CONVENTION_OPENCV, NPPI_INTER_NN, context) == NPP_SUCCESS);
    CHECK(holds(dst, opencv, 3));
    nppsFree(src);
    nppsFree(dst);
}

static const OxppModelInput INPUT = {
    {SIDE, SIDE}, OXPP_TENSOR_8U, OXPP_LAYOUT_INTERLEAVED_RGB, OXPP_FIT_STRETCH, 0, OXPP_CONVENTION_OPENCV,
    NPPI_INTER_LINEAR, {1, 1, 1}, {0, 0, 0}, {1, 2, 3}};

/* One pixel, whose planes are four bytes apart. */
static OxppPicture pixel(OxppPixelFormat format, const void* bytes) {
    const Npp8u* planes = uploaded(bytes, 12);
    OxppPicture picture = {{planes, planes + 4, planes + 8}, {4, 4, 4}, {1, 1}, format, OXPP_YUV_BT709, OXPP_YUV_LIMITED, {0, 0, 0, 0}};
    return picture;
}

static void one_batch_takes_every_format(void) {
    /* BT.709's equations give 200.1, 99.9 and 50.0 for this YUV. */
    const Npp8u nv12[12] = {117, 0, 0, 0, 96, 174}, yuv420[12] = {117, 0, 0, 0, 96, 0, 0, 0, 174};
    const Npp16u p010[6] = {117 << 8, 0, 96 << 8, 174 << 8};
    const Npp8u rgb[12] = {200, 100, 50, 9}, bgr[12] = {50, 100, 200, 9};
    const OxppPicture pictures[] = {pixel(OXPP_FORMAT_NV12, nv12), pixel(OXPP_FORMAT_P010, p010), pixel(OXPP_FORMAT_YUV420, yuv420),
                                    pixel(OXPP_FORMAT_RGB, rgb),   pixel(OXPP_FORMAT_BGR, bgr),   pixel(OXPP_FORMAT_RGBA, rgb),
                                    pixel(OXPP_FORMAT_BGRA, bgr),  pixel(OXPP_FORMAT_GRAY, rgb)};
    Npp8u want[COUNT(pictures) * IMAGE], *tensor = uploaded(rgb, 1);
    int i;
    for (i = 0; i < COUNT(want); ++i) want[i] = rgb[i / IMAGE == COUNT(pictures) - 1 ? 0 : i % 3];
    CHECK(oxppPreprocess_Ctx(pictures, COUNT(pictures), tensor, &INPUT, context) == NPP_SUCCESS);
    CHECK(holds(tensor, want, sizeof want));
    for (i = 0; i < COUNT(pictures); ++i) nppsFree((void*)pictures[i].aPlanes[0]);
    nppsFree(tensor);
}

static void a_crop_is_letterboxed_and_normalised(void) {
    const Npp8u rows[12] = {0, 0, 0, 0, 0, 60, 60, 0};
    const NppiSize size = {4, 2}, cropped = {2, 1};
    const NppiRect crop = {1, 1, 2, 1};
    OxppPicture picture = pixel(OXPP_FORMAT_GRAY, rows);
    OxppModelInput input = INPUT;
    Npp32f want[IMAGE], *tensor = uploaded(rows, 1);
    NppiRect place;
    int i;
    picture.oSize = size, picture.oCrop = crop;
    input.eType = OXPP_TENSOR_32F, input.eLayout = OXPP_LAYOUT_PLANAR_BGR, input.eFit = OXPP_FIT_LETTERBOX;
    input.aScale[1] = 0.5f, input.aOffset[2] = -7;
    CHECK(oxppGetPreprocessPlace(cropped, &input, &place) == NPP_SUCCESS);
    CHECK(place.x == 0 && place.y == 1 && place.width == 4 && place.height == 2);
    for (i = 0; i < IMAGE; ++i) {
        const int channel = i / (SIDE * SIDE), y = i / SIDE % SIDE;
        want[i] = (y == 1 || y == 2 ? 60 : input.aFill[channel]) * input.aScale[channel] + input.aOffset[channel];
    }
    CHECK(oxppPreprocess_Ctx(&picture, 1, tensor, &input, context) == NPP_SUCCESS && holds(tensor, want, sizeof want));
    nppsFree((void*)picture.aPlanes[0]);
    nppsFree(tensor);
}

/* Only the outputs that the tensor holds cost any time. */
static void the_centre_of_an_absurd_size(void) {
    const Npp8u grey[12] = {77};
    const OxppPicture picture = pixel(OXPP_FORMAT_GRAY, grey);
    OxppModelInput input = INPUT;
    Npp8u want[IMAGE], *tensor = uploaded(grey, 1);
    input.eFit = OXPP_FIT_SHORTER_SIDE, input.nShorterSide = INT_MAX, input.eConvention = OXPP_CONVENTION_PILLOW;
    memset(want, grey[0], sizeof want);
    for (input.eInterpolation = NPPI_INTER_NN; input.eInterpolation <= NPPI_INTER_LANCZOS; input.eInterpolation *= 2)
        CHECK(oxppPreprocess_Ctx(&picture, 1, tensor, &input, context) == NPP_SUCCESS && holds(tensor, want, sizeof want));
    nppsFree((void*)picture.aPlanes[0]);
    nppsFree(tensor);
}

/* Spoils the second picture or the input. */
#define REFUSED(change, status, blamed)                                                            \
    do {                                                                                           \
        OxppPicture both[2] = {good, good}, *pictures = both, *picture = both + 1;                 \
        OxppModelInput own = INPUT, *input = &own;                                                 \
        void* to = tensor;                                                                         \
        int count = 2;                                                                             \
        change;                                                                                    \
        CHECK(picture && oxppPreprocess_Ctx(pictures, count, to, input, context) == (status));     \
        CHECK(strstr(oxppGetLastErrorMessage(), blamed) && holds(tensor, before, sizeof before));  \
    } while (0)

static void refusals_name_the_field_and_write_nothing(void) {
    const Npp8u before[2 * IMAGE] = {7, 8, 9};
    const OxppPicture good = pixel(OXPP_FORMAT_P010, before);
    Npp8u* tensor = uploaded(before, sizeof before);
    REFUSED(pictures = NULL, NPP_NULL_POINTER_ERROR, "pPictures");
    REFUSED(count = -1, NPP_SIZE_ERROR, "nPictures");
    REFUSED(to = NULL, NPP_NULL_POINTER_ERROR, "pTensor");
    REFUSED(input = NULL, NPP_NULL_POINTER_ERROR, "pInput");
    REFUSED(input->aScale[1] = 0, NPP_BAD_ARGUMENT_ERROR, "aScale");
    REFUSED(picture->aPlanes[1] = NULL, NPP_NULL_POINTER_ERROR, "aPlanes: the pointer is null, in picture 1");
    REFUSED(picture->aPlanes[0] = tensor + 1, NPP_ALIGNMENT_ERROR, "aPlanes");
    REFUSED(picture->oSize.width = 3, NPP_STEP_ERROR, "aSteps");
    REFUSED(picture->oSize.width = INT_MAX, NPP_SIZE_ERROR, "aSteps");
    REFUSED(picture->oSize.height = 0, NPP_SIZE_ERROR, "oSize");
    REFUSED(picture->eFormat = (OxppPixelFormat)0, NPP_NOT_SUPPORTED_MODE_ERROR, "eFormat");
    REFUSED(picture->eStandard = (OxppYuvStandard)0, NPP_NOT_SUPPORTED_MODE_ERROR, "eStandard");
    REFUSED(picture->eRange = (OxppYuvRange)0, NPP_NOT_SUPPORTED_MODE_ERROR, "eRange");
    REFUSED(picture->oCrop.width = 1, NPP_SIZE_ERROR, "oCrop");
    REFUSED(picture->oCrop.width = picture->oCrop.height = -1, NPP_OUT_OFF_RANGE_ERROR, "oCrop");
    REFUSED(input->oSize.width = 0, NPP_SIZE_ERROR, "oSize");
    REFUSED(input->oSize.width = INT_MAX, NPP_SIZE_ERROR, "oSize");
    REFUSED(input->oSize.height = INT_MAX, NPP_SIZE_ERROR, "oSize");
    REFUSED(input->eType = (OxppTensorType)0, NPP_NOT_SUPPORTED_MODE_ERROR, "eType");
    REFUSED(input->eLayout = (OxppTensorLayout)0, NPP_NOT_SUPPORTED_MODE_ERROR, "eLayout");
    REFUSED(input->eFit = (OxppFit)0, NPP_NOT_SUPPORTED_MODE_ERROR, "eFit");
    REFUSED(input->eFit = OXPP_FIT_SHORTER_SIDE, NPP_SIZE_ERROR, "nShorterSide");
    REFUSED(input->eConvention = (OxppConvention)0, NPP_NOT_SUPPORTED_MODE_ERROR, "eConvention");
    REFUSED(input->eInterpolation = NPPI_INTER_CUBIC2P_BSPLINE, NPP_INTERPOLATION_ERROR, "eInterpolation");
    if (oxppGetDefaultMemory() == OXPP_MEMORY_DEVICE) REFUSED(picture->aPlanes[1] = &context, NPP_INVALID_DEVICE_POINTER_ERROR, "aPlanes");
    nppsFree((void*)good.aPlanes[0]);
    nppsFree(tensor);
}

int main(void) {
    nearest_has_each_convention();
    one_batch_takes_every_format();
    a_crop_is_letterboxed_and_normalised();
    the_centre_of_an_absurd_size();
    refusals_name_the_field_and_write_nothing();
    puts("preprocess: passed");
    return 0;
}
