/* oxpp.h's filters that take a pixel's channels together, each once on a row whose result is known. */
#include "rows.h"

#define PIXELS(element, type, channels, ...) \
    image(element, (OxppChannels)channels, sizeof((type[]){__VA_ARGS__}) / sizeof(type) / channels, 1, (type[]){__VA_ARGS__})
#define COLOURS(channels, ...) PIXELS(OXPP_ELEMENT_U8, Npp8u, channels, __VA_ARGS__)

int main(void) {
    const NppiPoint origin = {0, 0};
    OxppImage *pairs = COLOURS(2, 0, 0, 0, 0);
    GIVES(oxppFilterColourBilateral(COLOURS(2, 10, 0, 30, 250), origin, pairs, NULL, NULL), pairs, Npp8u, 10, 0, 30, 250);

    OxppImage *src = COLOURS(4, 10, 0, 0, 1, 14, 0, 0, 2, 90, 0, 0, 3), *places = PIXELS(OXPP_ELEMENT_I16, Npp16s, 2, 9, 9, 9, 9, 9, 9);
    OxppMeanShiftSettings near = oxppMeanShiftDefaults();
    near.radius = 1;
    GIVES(oxppMeanShift(src, src, places, &near, NULL), src, Npp8u, 11, 0, 0, 1, 12, 0, 0, 2, 90, 0, 0, 3);
    CHECK(holds(places, (Npp16s[]){0, 0, 1, 0, 3, 0}));
    near.radius = 512;
    CHECK(oxppMeanShift(src, src, NULL, &near, NULL) == NPP_BAD_ARGUMENT_ERROR);

    OxppImage *scores = ROW(OXPP_ELEMENT_F32, Npp32f, 7, 7, 7), *scene = COLOURS(2, 3, 4, 0, 9, 4, 3);
    OxppMatchSettings cosine = oxppMatchDefaults();
    cosine.measure = OXPP_MATCH_MEASURE_CORRELATION;
    GIVES(oxppMatchTemplateJointly(scene, COLOURS(2, 4, 3), scores, &cosine, NULL), scores, Npp32f, 0.96f, 0.6f, 1);
    CHECK(oxppMatchTemplateJointly(scene, scene, scores, NULL, NULL) == NPP_SIZE_ERROR);
    return 0;
}
