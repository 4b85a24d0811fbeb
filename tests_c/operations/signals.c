/* The pointwise functions of oxpp.h that signals need, each once on a row whose result is known. */
#include "rows.h"

#define BYTES(...) ROW(OXPP_ELEMENT_U8, Npp8u, __VA_ARGS__)
#define SHORTS(...) ROW(OXPP_ELEMENT_I16, Npp16s, __VA_ARGS__)
#define INTS(...) ROW(OXPP_ELEMENT_I32, Npp32s, __VA_ARGS__)
#define FLOATS(...) ROW(OXPP_ELEMENT_F32, Npp32f, __VA_ARGS__)

static void arithmetic(void) {
    OxppImage *bytes = BYTES(0, 0), *shorts = SHORTS(0, 0), *ints = INTS(0, 0), *floats = FLOATS(0, 0);
    GIVES(oxppSubReversed(BYTES(3, 200), bytes, (Npp64f[]){10}, NULL, NULL), bytes, Npp8u, 7, 0);
    GIVES(oxppDivReversed(BYTES(3, 4), bytes, (Npp64f[]){11}, NULL, NULL), bytes, Npp8u, 4, 3);
    GIVES(oxppAddMixed(SHORTS(30000, 1), SHORTS(30000, 2), floats, NULL, NULL), floats, Npp32f, 60000, 3);
    GIVES(oxppSubMixed(SHORTS(-30000, 1), SHORTS(30000, 2), floats, NULL, NULL), floats, Npp32f, -60000, -1);
    GIVES(oxppMulMixed(SHORTS(300, -2), SHORTS(300, 3), ints, NULL, NULL), ints, Npp32s, 90000, -6);
    GIVES(oxppDivMixed(INTS(90000, 90000), SHORTS(7, 2), shorts, NULL, NULL), shorts, Npp16s, 12857, 32767);
    GIVES(oxppMulAdd(SHORTS(300, 2), SHORTS(300, 4), NULL, ints, NULL, NULL), ints, Npp32s, 180000, 2);
    CHECK(oxppSubMixed(bytes, bytes, floats, NULL, NULL) == NPP_DATA_TYPE_ERROR);

    OxppNormalizeSettings normalize = oxppNormalizeDefaults();
    normalize.divisor = 4;
    GIVES(oxppNormalize(FLOATS(3, 9), floats, (Npp64f[]){1}, &normalize, NULL), floats, Npp32f, 0.5f, 2);
}

static void functions(void) {
    OxppImage *shorts = SHORTS(0, 0), *ints = INTS(0, 0), *floats = FLOATS(7, 7), *more = FLOATS(7, 7);
    GIVES(oxppSqrtTo(INTS(602432505, -4), shorts, NULL, NULL), shorts, Npp16s, 24545, 0);
    GIVES(oxppCbrt(FLOATS(27, -8), floats, NULL, NULL), floats, Npp32f, 3, -2);
    GIVES(oxppExpTo(INTS(0, 12), ints, NULL, NULL), ints, Npp32s, 1, 162755);
    GIVES(oxppLnTo(INTS(1, 162755), shorts, NULL, NULL), shorts, Npp16s, 0, 12);
    GIVES(oxppDecibels(INTS(1000, 2), ints, NULL, NULL), ints, Npp32s, 30, 3);
    GIVES(oxppAtan(FLOATS(0, 1), floats, NULL, NULL), floats, Npp32f, 0, 0.78539816f);
    GIVES(oxppCauchy(FLOATS(0, 1), floats, NULL, NULL), floats, Npp32f, 0, 0.34657359f);
    GIVES(oxppCauchyDerivatives(FLOATS(0, 1), floats, more, NULL, NULL), floats, Npp32f, 0, 0.5f);
    CHECK(holds(more, (Npp32f[]){1, 0}));

    OxppImage *pairs = image(OXPP_ELEMENT_COMPLEX_F32, OXPP_CHANNELS_C1, 2, 1, (Npp32f[]){0.5f, 0, 0, -4});
    GIVES(oxppThresholdMagnitude(pairs, pairs, NULL, NULL, NULL), pairs, Npp32f, 0.5f, 0, 0, -1);
}

int main(void) {
    arithmetic();
    functions();
    return 0;
}
