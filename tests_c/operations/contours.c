/* The watershed, region info and contour functions of oxpp.h, on tiny images with known results. */
#include "images.h"

static OxppImage *grey(OxppElement element, int width, int height, const void *values) {
    return image(element, OXPP_CHANNELS_C1, width, height, values);
}

static void watershed(void) {
    const OxppImage *src = grey(OXPP_ELEMENT_U8, 8, 1, (Npp8u[]){3, 1, 9, 9, 9, 9, 2, 5});
    const OxppImage *dst = grey(OXPP_ELEMENT_U8, 8, 1, NULL), *labels = grey(OXPP_ELEMENT_U32, 8, 1, NULL);
    size_t size = 0;
    CHECK(oxppWatershedScratchBytes((NppiSize){8, 1}, &size) == 0 && size > 0);
    CHECK(oxppWatershed(src, dst, labels, grey(OXPP_ELEMENT_U8, (int)size, 1, NULL)->data, size, NULL, NULL) == 0);
    CHECK(holds(dst, (Npp8u[]){1, 1, 1, 1, 2, 2, 2, 2}) && holds(labels, (Npp32u[]){0, 0, 0, 0, 4, 4, 4, 4}));

    OxppWatershedSettings settings = oxppWatershedDefaults();
    settings.boundaries = OXPP_WATERSHED_BOUNDARIES_WHITE;
    CHECK(oxppWatershed(src, src, NULL, NULL, 0, &settings, NULL) == 0 && holds(src, (Npp8u[]){1, 1, 1, 1, 255, 2, 2, 2}));

    settings.plateau_reach = 0;
    CHECK(oxppWatershed(src, dst, NULL, NULL, 0, &settings, NULL) == NPP_BAD_ARGUMENT_ERROR);
    CHECK(oxppWatershed(labels, labels, NULL, NULL, 0, NULL, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppWatershed(src, dst, grey(OXPP_ELEMENT_U32, 7, 1, NULL), NULL, 0, NULL, NULL) == NPP_SIZE_ERROR);
}

static void regions(void) {
    const OxppImage *labels = grey(OXPP_ELEMENT_U32, 4, 1, (Npp32u[]){0, 1, 1, 1});
    const OxppImage *table = grey(OXPP_ELEMENT_U32, 9, 2, NULL), *outlines = grey(OXPP_ELEMENT_U8, 4, 1, NULL);
    CHECK(oxppRegionInfo(labels, table, outlines, NULL) == 0 && holds(outlines, (Npp8u[]){0, 0, 255, 255}));
    CHECK(holds(table, (NppiCompressedMarkerLabelsInfo[]){{1, 1, 0, {0, 0}, {0, 0, 0, 0}}, {3, 1, 0, {1, 0}, {1, 0, 3, 0}}}));
    CHECK(oxppRegionInfo(labels, grey(OXPP_ELEMENT_U32, 8, 2, NULL), NULL, NULL) == NPP_SIZE_ERROR);

    const OxppImage *halves = grey(OXPP_ELEMENT_U32, 2, 2, (Npp32u[]){0, 0, 1, 1});
    const OxppImage *points = image(OXPP_ELEMENT_F32, OXPP_CHANNELS_C2, 2, 2, NULL);
    CHECK(oxppInterpolateOutlines(halves, points, NULL) == 0 && holds(points, (float[]){0.5f, 0, 1, 0, 0.5f, 1, 1, 1}));
    CHECK(oxppInterpolateOutlines(labels, points, NULL) == NPP_SIZE_ERROR);
}

static void contours(void) {
    const OxppImage *mask = grey(OXPP_ELEMENT_U8, 3, 2, (Npp8u[]){0, 9, 7, 0, 9, 7});
    OxppContour found[2];
    OxppContourPoint points[4];
    size_t count = 2, point_count = 4;
    CHECK(oxppFindContours(mask, found, &count, points, &point_count, NULL, NULL) == 0 && count == 1 && point_count == 4);
    CHECK(found[0].count == 4 && !found[0].is_hole && !memcmp(points, (int[]){1, 0, 1, 1, 2, 1, 2, 0}, sizeof points));

    /* There is room for one contour of the two, and for no point. */
    OxppFindContoursSettings settings = oxppFindContoursDefaults();
    settings.regions = OXPP_CONTOUR_REGIONS_LABELS;
    point_count = found[1].label = 0;
    CHECK(oxppFindContours(mask, found, &count, NULL, &point_count, &settings, NULL) == 0 && count == 2 && point_count == 4);
    CHECK(found[0].label == 9 && found[1].label == 0);

    CHECK(oxppFindContours(mask, NULL, &count, points, &point_count, NULL, NULL) == NPP_NULL_POINTER_ERROR);
    CHECK(oxppFindContours(grey(OXPP_ELEMENT_F32, 1, 1, NULL), found, &count, points, &point_count, NULL, NULL) == NPP_DATA_TYPE_ERROR);
}

int main(void) {
    watershed();
    regions();
    contours();
    return 0;
}
