/* oxpp.h's conversions of video, batches of pairs and radial profile, on tiny images with known results. */
#include <math.h>

#include "images.h"

static OxppImage *plane(OxppElement element, int width, int height, const void *values) {
    return image(element, OXPP_CHANNELS_C1, width, height, values);
}

static void video(void) {
    const Npp8u black_and_white[] = {0, 0, 0, 255, 255, 255};
    const OxppFrame src = oxppFrameOf(image(OXPP_ELEMENT_U8, OXPP_CHANNELS_C3, 2, 1, black_and_white));
    const OxppFrame out = oxppFrameOf(image(OXPP_ELEMENT_U8, OXPP_CHANNELS_C3, 2, 1, NULL));
    /* 512, 64, 512 and 940. */
    OxppFrame uyvp = {{plane(OXPP_ELEMENT_U8, 5, 1, NULL), NULL, NULL, NULL}, OXPP_FRAME_UYVP, OXPP_ORDER_NATURAL};
    CHECK(oxppRgbToVideo(&src, &uyvp, NULL, NULL) == 0 && holds(uyvp.planes[0], (Npp8u[]){0x80, 0x04, 0x08, 0x03, 0xac}));
    CHECK(oxppVideoToRgb(&uyvp, &out, NULL, NULL) == 0 && holds(out.planes[0], black_and_white));
    uyvp.layout = OXPP_FRAME_UYVP_LITTLE_ENDIAN;
    CHECK(oxppRgbToVideo(&src, &uyvp, NULL, NULL) == 0 && holds(uyvp.planes[0], (Npp8u[]){0x00, 0x02, 0x01, 0x20, 0xeb}));

    const OxppImage *luma = plane(OXPP_ELEMENT_U16, 2, 1, NULL), *chroma = plane(OXPP_ELEMENT_U16, 2, 1, NULL);
    const OxppFrame p010 = {{luma, chroma, NULL, NULL}, OXPP_FRAME_SEMIPLANAR_420, OXPP_ORDER_NATURAL};
    OxppVideoSettings settings = oxppVideoDefaults();
    settings.bits = 10, settings.range = OXPP_YUV_FULL;
    CHECK(oxppRgbToVideo(&src, &p010, &settings, NULL) == 0 && holds(luma, (Npp16u[]){0, 1023 << 6}));
    CHECK(holds(chroma, (Npp16u[]){512 << 6, 512 << 6}));

    CHECK(oxppRepack(&uyvp, &uyvp, NULL, NULL) < 0);
    uyvp.planes[0] = plane(OXPP_ELEMENT_U8, 6, 1, NULL);
    CHECK(oxppVideoToRgb(&uyvp, &out, NULL, NULL) == NPP_BAD_ARGUMENT_ERROR);
}

static void batches(void) {
    const OxppImage *a = plane(OXPP_ELEMENT_U8, 1, 2, (Npp8u[]){0, 7}), *b = plane(OXPP_ELEMENT_U8, 1, 2, (Npp8u[]){255, 7});
    const OxppImage *scores = plane(OXPP_ELEMENT_F32, 2, 1, NULL);
    CHECK(oxppMseBatch(a, b, 2, scores, NULL, 0, NULL) == 0 && holds(scores, (float[]){65025, 0}));
    CHECK(oxppPsnrBatch(a, b, 2, scores, NULL, 0, NULL) == 0 && holds(scores, (float[]){0, INFINITY}));
    float got[2];
    CHECK(oxppSimilarityBatch(a, b, 2, scores, NULL, NULL, 0, NULL) == 0);
    download(scores, got);
    CHECK(got[0] > 0 && got[0] < 2e-4f && got[1] == 1);
    CHECK(oxppMseBatch(a, b, 3, scores, NULL, 0, NULL) == NPP_BAD_ARGUMENT_ERROR);
}

static void profile(void) {
    const OxppImage *src = plane(OXPP_ELEMENT_F32, 3, 1, (float[]){2, 9, 4}), *counts = plane(OXPP_ELEMENT_I32, 2, 1, NULL);
    const OxppImage *means = plane(OXPP_ELEMENT_F32, 2, 1, NULL), *deviations = plane(OXPP_ELEMENT_F32, 2, 1, NULL);
    OxppRadialProfileSettings settings = oxppRadialProfileDefaults();
    settings.centre[0] = 1;
    CHECK(oxppRadialProfile(src, counts, means, deviations, &settings, NULL) == 0 && holds(counts, (int[]){1, 2}));
    CHECK(holds(means, (float[]){9, 3}) && holds(deviations, (float[]){0, 1}));
    CHECK(oxppRadialProfile(src, counts, means, src, NULL, NULL) == NPP_SIZE_ERROR);
}

int main(void) {
    video();
    batches();
    profile();
    return 0;
}
