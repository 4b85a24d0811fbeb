/* The colour functions in fixed point, the perceptual spaces, packed RGB, linear demosaicing and blending. */
#include "images.h"

#define BYTES(...) ((const Npp8u[]){__VA_ARGS__})
#define ROW(channels, width, values) image(OXPP_ELEMENT_U8, OXPP_CHANNELS_##channels, width, 1, values)
#define FRAME(channels, width, values) oxppFrameOf(ROW(channels, width, values))
#define GIVES(call, frame, ...) CHECK((call) == NPP_SUCCESS && holds((frame).planes[0], BYTES(__VA_ARGS__)))

static void spaces(void) {
    const OxppFrame green = FRAME(C4, 1, BYTES(0, 255, 0, 7)), grey = FRAME(C1, 1, NULL);
    OxppFrame out = FRAME(C4, 1, NULL);
    OxppPerceptualSettings settings = oxppPerceptualDefaults();
    settings.hue_turn = 180;
    GIVES(oxppRgbToPerceptual(&green, &out, &settings, NULL), out, 60, 255, 255, 7);
    out.layout = OXPP_FRAME_INTERLEAVED_OPAQUE;
    GIVES(oxppPerceptualToRgb(&out, &out, &settings, NULL), out, 0, 255, 0, 255);
    settings.hue_turn = 360;
    CHECK(oxppRgbToPerceptual(&green, &out, &settings, NULL) < 0);

    OxppFixedMatrix matrix = {{{1, 2, 1, 0}}, {2}, {2}, 0};
    GIVES(oxppTwistFixed(&green, &grey, &matrix, NULL), grey, 128);
    matrix.shifts[0] = 32;
    CHECK(oxppTwistFixed(&green, &grey, &matrix, NULL) < 0 && oxppTwistFixed(&green, &grey, NULL, NULL) < 0);
}

static void formats(void) {
    const OxppFrame red = FRAME(C3, 1, BYTES(255, 0, 8)), out = FRAME(C3, 1, NULL);
    const OxppImage *packed = image(OXPP_ELEMENT_U16, OXPP_CHANNELS_C1, 1, 1, NULL);
    CHECK(oxppPackRgb(&red, packed, NULL, NULL) == NPP_SUCCESS && holds(packed, (const Npp16u[]){0xf801}));
    GIVES(oxppUnpackRgb(packed, &out, NULL, NULL), out, 255, 0, 8);

    const OxppImage *mosaic = image(OXPP_ELEMENT_U8, OXPP_CHANNELS_C1, 2, 2, BYTES(10, 20, 40, 50));
    GIVES(oxppDemosaicLinear(mosaic, &out, NULL, NULL), out, 10, 30, 50);
}

static void blending(void) {
    const OxppImage *three = image(OXPP_ELEMENT_F32, OXPP_CHANNELS_C1, 1, 1, (const Npp32f[]){3});
    const OxppImage *one = image(OXPP_ELEMENT_F32, OXPP_CHANNELS_C1, 1, 1, (const Npp32f[]){1});
    const OxppImage *out = ROW(C2, 1, NULL);
    CHECK(oxppBlendLinear(ROW(C2, 1, BYTES(100, 0)), ROW(C2, 1, BYTES(200, 7)), three, one, out, NULL, NULL) == NPP_SUCCESS);
    CHECK(holds(out, BYTES(125, 2)));
}

int main(void) {
    spaces();
    formats();
    blending();
    return 0;
}
