/* oxpp.h's distances, lines and descriptors, each once on an image whose result is known. */
#include "images.h"

#define U8 OXPP_ELEMENT_U8
#define F32 OXPP_ELEMENT_F32
#define C1 OXPP_CHANNELS_C1
#define C2 OXPP_CHANNELS_C2

static void distances(void) {
    OxppImage *src = image(U8, C1, 4, 1, (Npp8u[]){9, 0, 9, 9}), *dst = image(F32, C1, 4, 1, NULL);
    OxppImage *sites = image(OXPP_ELEMENT_I16, C2, 4, 1, NULL), *gaps = image(OXPP_ELEMENT_U16, C2, 4, 1, NULL);
    size_t bytes = 0;
    CHECK(oxppDistanceScratchBytes((NppiSize){4, 1}, &bytes) == NPP_SUCCESS && bytes > 0);
    OxppImage *scratch = image(U8, C1, (int)bytes, 1, NULL);
    CHECK(oxppDistanceTransform(src, dst, sites, gaps, scratch->data, bytes, NULL, NULL) == NPP_SUCCESS);
    CHECK(holds(dst, (Npp32f[]){1, 0, 1, 2}) && holds(sites, (Npp16s[]){1, 0, 1, 0, 1, 0, 1, 0}));
    CHECK(holds(gaps, (Npp16u[]){1, 0, 0, 0, 1, 0, 2, 0}));
    CHECK(oxppDistanceTransform(src, NULL, NULL, NULL, NULL, 0, NULL, NULL) == NPP_NULL_POINTER_ERROR);

    OxppImage *shape = image(F32, C1, 4, 1, (Npp32f[]){0, 0.25f, 1, 1});
    CHECK(oxppSignedDistanceTransform(shape, shape, NULL, NULL, NULL, 0, NULL, NULL) == NPP_SUCCESS);
    CHECK(holds(shape, (Npp32f[]){-1.25f, -0.25f, 0.75f, 1.75f}));
    CHECK(oxppSignedDistanceTransform(src, dst, NULL, NULL, NULL, 0, NULL, NULL) == NPP_DATA_TYPE_ERROR);
}

static void lines(void) {
    Npp8u pixels[9][200] = {{0}};
    memset(pixels[5], 1, sizeof pixels[5]);
    OxppImage *found = image(F32, C2, 2, 1, NULL), *count = image(OXPP_ELEMENT_I32, C1, 1, 1, NULL);
    OxppHoughSettings settings = oxppHoughDefaults();
    settings.threshold = 200;
    size_t bytes = 0;
    CHECK(oxppHoughScratchBytes((NppiSize){200, 9}, &settings, &bytes) == NPP_SUCCESS && bytes > 0);
    CHECK(oxppHoughLines(image(U8, C1, 200, 9, pixels), found, count, NULL, 0, &settings, NULL) == NPP_SUCCESS);
    CHECK(holds(count, (Npp32s[]){1}) && holds(found, (Npp32f[]){5, 90, 0, 0}));
}

static void descriptors(void) {
    size_t length = 0;
    CHECK(oxppHogLength(NULL, &length) == NPP_SUCCESS && length == 3780);
    OxppHogSettings settings = oxppHogDefaults();
    settings.window.width = settings.window.height = 2;
    settings.cell = 1;
    settings.bins = 2;
    OxppImage *src = image(U8, C1, 2, 2, (Npp8u[]){0, 8, 0, 8}), *dst = image(F32, C1, 8, 1, NULL);
    CHECK(oxppHog(src, &(NppiPoint){0, 0}, 1, dst, &settings, NULL) == NPP_SUCCESS);
    CHECK(holds(dst, (Npp32f[]){0.5f, 0, 0.5f, 0, 0.5f, 0, 0.5f, 0}));
    CHECK(oxppHog(src, &(NppiPoint){1, 0}, 1, dst, &settings, NULL) == NPP_OUT_OFF_RANGE_ERROR);
}

int main(void) {
    distances();
    lines();
    descriptors();
    return 0;
}
