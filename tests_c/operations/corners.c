/* oxpp.h's corner response, choice of corners and tracker, each once on an image whose result is known. */
#include "rows.h"

#define U8 OXPP_ELEMENT_U8
#define F32 OXPP_ELEMENT_F32
#define PAIRS(count, ...) image(F32, OXPP_CHANNELS_C2, count, 1, (Npp32f[]){__VA_ARGS__})

static void corners(void) {
    OxppImage *floats = ROW(F32, Npp32f, 0, 0, 0), *points = PAIRS(3, 8, 8, 8, 8, 8, 8), *count = ROW(OXPP_ELEMENT_I32, Npp32s, 0);
    OxppCornerResponseSettings harris = oxppCornerResponseDefaults();
    harris.measure = OXPP_CORNER_MEASURE_HARRIS;
    harris.k = 1;
    GIVES(oxppCornerResponse(ROW(U8, Npp8u, 0, 1, 2), floats, &harris, NULL), floats, Npp32f, -82944, -82944, -82944);

    OxppImage *response = ROW(U8, Npp8u, 5, 0, 7, 9, 0);
    GIVES(oxppChooseCorners(response, NULL, points, floats, count, NULL, NULL), points, Npp32f, 3, 0, 0, 0, 8, 8);
    CHECK(holds(count, (Npp32s[]){2}) && holds(floats, (Npp32f[]){9, 5, -82944}));

    harris.border = OXPP_BORDER_WRAP;
    CHECK(oxppCornerResponse(floats, floats, &harris, NULL) == NPP_BAD_ARGUMENT_ERROR);
    CHECK(oxppChooseCorners(response, NULL, floats, NULL, count, NULL, NULL) == NPP_DATA_TYPE_ERROR);
}

static void tracks(void) {
    OxppImage *dot = image(U8, OXPP_CHANNELS_C1, 3, 3, (Npp8u[]){0, 0, 0, 0, 90, 0, 0, 0, 0});
    OxppImage *points = PAIRS(2, 1, 1, 5, 1), *places = PAIRS(2, 0, 0, 0, 0), *found = ROW(U8, Npp8u, 7, 7);
    GIVES(oxppTrackPoints(dot, dot, 1, points, NULL, places, found, NULL, NULL, NULL), found, Npp8u, 1, 0);
    CHECK(holds(places, (Npp32f[]){1, 1, 5, 1}));
    CHECK(oxppTrackPoints(dot, dot, 0, points, NULL, places, found, NULL, NULL, NULL) == NPP_BAD_ARGUMENT_ERROR);
    CHECK(oxppTrackPoints(dot, NULL, 1, points, NULL, places, found, NULL, NULL, NULL) == NPP_NULL_POINTER_ERROR);
}

int main(void) {
    corners();
    tracks();
    return 0;
}
