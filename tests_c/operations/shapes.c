/* oxpp.h's thin edges, votes, segments, circles and labels of masks, each once on an image whose result is known. */
#include "images.h"

#define U8 OXPP_ELEMENT_U8
#define I32 OXPP_ELEMENT_I32
#define F32 OXPP_ELEMENT_F32
#define C1 OXPP_CHANNELS_C1

static void edges(void) {
    OxppImage *src = image(U8, C1, 4, 1, (Npp8u[]){0, 0, 100, 100}), *dst = image(U8, C1, 4, 1, NULL);
    CHECK(oxppCannyThin(src, (NppiPoint){0, 0}, dst, NULL, 0, NULL, NULL) == NPP_SUCCESS);
    CHECK(holds(dst, (Npp8u[]){0, 255, 0, 0}));
    OxppImage *x = image(I32, C1, 4, 1, (Npp32s[]){0, 150, -160, 0}), *y = image(I32, C1, 4, 1, (Npp32s[]){0, 0, 9, 0});
    OxppCannyThinSettings settings = oxppCannyThinDefaults();
    settings.high = 160;
    CHECK(oxppCannyOfGradients(x, y, dst, NULL, 0, &settings, NULL) == NPP_SUCCESS && holds(dst, (Npp8u[]){0, 0, 255, 0}));
    CHECK(oxppCannyOfGradients(src, src, dst, NULL, 0, NULL, NULL) == NPP_DATA_TYPE_ERROR);
}

static void lines(void) {
    Npp8u pixels[9][200] = {{0}};
    memset(pixels[5] + 20, 1, 130);
    OxppImage *src = image(U8, C1, 200, 9, pixels), *count = image(I32, C1, 1, 1, NULL);
    OxppImage *line = image(F32, OXPP_CHANNELS_C2, 1, 1, NULL), *votes = image(I32, C1, 1, 1, NULL);
    CHECK(oxppHoughLinesWithVotes(src, line, votes, count, NULL, 0, NULL, NULL) == NPP_SUCCESS);
    CHECK(holds(line, (Npp32f[]){5, 90}) && holds(votes, (Npp32s[]){130}));
    OxppImage *segment = image(I32, OXPP_CHANNELS_C4, 1, 1, NULL);
    CHECK(oxppHoughSegments(src, segment, count, NULL, NULL) == NPP_SUCCESS);
    CHECK(holds(count, (Npp32s[]){1}) && holds(segment, (Npp32s[]){20, 5, 149, 5}));
}

static void circles(void) {
    Npp8u cone[41][41], ring[41][41];
    for (int y = 0; y < 41; ++y)
        for (int x = 0; x < 41; ++x) {
            const int square = (x - 21) * (x - 21) + (y - 19) * (y - 19);
            cone[y][x] = (Npp8u)(square < 255 ? square : 255);
            ring[y][x] = square > 132 && square <= 156;
        }
    OxppImage *circle = image(F32, OXPP_CHANNELS_C3, 1, 1, NULL), *count = image(I32, C1, 1, 1, NULL);
    OxppHoughCirclesSettings settings = oxppHoughCirclesDefaults();
    settings.centre_step = 2;
    CHECK(oxppHoughCircles(image(U8, C1, 41, 41, ring), image(U8, C1, 41, 41, cone), circle, count, &settings, NULL) == NPP_SUCCESS);
    CHECK(holds(count, (Npp32s[]){1}) && holds(circle, (Npp32f[]){21, 19, 12}));
}

static void masks(void) {
    OxppImage* labels = image(OXPP_ELEMENT_U32, C1, 5, 1, NULL);
    CHECK(oxppLabelMask(image(U8, C1, 5, 1, (Npp8u[]){7, 1, 0, 7, 7}), labels, NULL, NULL) == NPP_SUCCESS);
    CHECK(holds(labels, (Npp32u[]){1, 1, 0, 4, 4}));
}

int main(void) {
    edges();
    lines();
    circles();
    masks();
    return 0;
}
