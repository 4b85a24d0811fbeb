/* Each pointwise function of oxpp.h once, and some of its refusals. */
#include "images.h"

#define U8(...) ((const Npp8u[]){__VA_ARGS__})
#define I16(...) ((const Npp16s[]){__VA_ARGS__})
#define U16(...) ((const Npp16u[]){__VA_ARGS__})
#define F32(...) ((const Npp32f[]){__VA_ARGS__})
#define VALUES(...) ((const Npp64f[]){__VA_ARGS__})
#define GIVES(call, result, want) CHECK((call) == NPP_SUCCESS && holds(result, want))

/* Two pixels of one channel. */
static OxppImage *pair(OxppElement element, const void *values) {
    return image(element, OXPP_CHANNELS_C1, 2, 1, values);
}

static OxppImage *bytes(const Npp8u *values) { return pair(OXPP_ELEMENT_U8, values); }

static OxppImage *floats(const Npp32f *values) { return pair(OXPP_ELEMENT_F32, values); }

static OxppImage *pixel(OxppChannels channels, const Npp8u *values) {
    return image(OXPP_ELEMENT_U8, channels, 1, 1, values);
}

static void arithmetic(void) {
    const OxppImage *a = bytes(U8(8, 200)), *b = bytes(U8(3, 100)), *dst = bytes(NULL), *real = floats(NULL);
    const OxppImage *shorts = pair(OXPP_ELEMENT_I16, I16(-3, -32768));
    const OxppImage *complex = pair(OXPP_ELEMENT_COMPLEX_F32, F32(3, -4, 0, 2));
    OxppScaleSettings halving = oxppScaleDefaults();
    OxppDivSettings truncating = oxppDivDefaults();
    OxppAddWeightedSettings quarter = oxppAddWeightedDefaults();
    halving.scale = 1;
    truncating.rounding = OXPP_ROUNDING_TOWARD_ZERO;
    quarter.weight = 0.25f;

    GIVES(oxppAdd(a, b, NULL, dst, NULL, NULL), dst, U8(11, 255));
    GIVES(oxppSub(a, NULL, VALUES(10), dst, &halving, NULL), dst, U8(0, 95));
    GIVES(oxppMul(a, b, NULL, dst, &halving, NULL), dst, U8(12, 255));
    GIVES(oxppDiv(a, b, NULL, dst, NULL, NULL), dst, U8(3, 2));
    GIVES(oxppDiv(a, b, NULL, dst, &truncating, NULL), dst, U8(2, 2));
    GIVES(oxppMulScale(a, NULL, VALUES(127), dst, NULL, NULL), dst, U8(4, 100));
    GIVES(oxppAbsDiff(b, a, NULL, dst, NULL), dst, U8(5, 100));
    GIVES(oxppAbsDiffThreshold(a, b, dst, VALUES(50), VALUES(7), NULL), dst, U8(5, 7));
    GIVES(oxppAbs(shorts, shorts, NULL), shorts, I16(3, 32767));
    GIVES(oxppSqr(a, dst, NULL, NULL), dst, U8(64, 255));
    GIVES(oxppSqrt(a, dst, NULL, NULL), dst, U8(3, 14));
    GIVES(oxppLn(a, dst, NULL, NULL), dst, U8(2, 5));
    GIVES(oxppExp(b, dst, NULL, NULL), dst, U8(20, 255));
    GIVES(oxppMagnitude(complex, real, NULL), real, F32(5, 2));
    GIVES(oxppMagnitudeSqr(complex, real, NULL), real, F32(25, 4));
    GIVES(oxppAddProduct(a, b, bytes(U8(1, 0)), real, NULL), real, F32(49, 4));
    GIVES(oxppAddWeighted(a, NULL, real, &quarter, NULL), real, F32(38.75f, 53));

    CHECK(oxppAdd(a, shorts, NULL, dst, NULL, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppAbs(a, dst, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppAdd(a, NULL, NULL, dst, NULL, NULL) == NPP_NULL_POINTER_ERROR);
    CHECK(oxppAdd(a, b, VALUES(1), dst, NULL, NULL) == NPP_BAD_ARGUMENT_ERROR);
    CHECK(oxppAdd(a, NULL, VALUES(256), dst, NULL, NULL) == NPP_BAD_ARGUMENT_ERROR);
    CHECK(oxppSqr(real, real, &halving, NULL) == NPP_BAD_ARGUMENT_ERROR);
    truncating.rounding = (OxppRounding)7;
    CHECK(oxppDiv(a, b, NULL, dst, &truncating, NULL) == NPP_NOT_SUPPORTED_MODE_ERROR);
    CHECK(holds(dst, U8(20, 255)));
}

static void logic_and_comparisons(void) {
    const OxppImage *a = bytes(U8(3, 200)), *b = bytes(U8(5, 200)), *dst = bytes(NULL);
    const Npp32u two = 2;
    const OxppCompareWithinSettings near = {0.5f};

    GIVES(oxppAnd(a, b, NULL, dst, NULL), dst, U8(1, 200));
    GIVES(oxppOr(a, b, NULL, dst, NULL), dst, U8(7, 200));
    GIVES(oxppXor(a, b, NULL, dst, NULL), dst, U8(6, 0));
    GIVES(oxppNot(a, dst, NULL), dst, U8(252, 55));
    GIVES(oxppShiftLeft(a, dst, &two, NULL), dst, U8(12, 32));
    GIVES(oxppShiftRight(a, dst, &two, NULL), dst, U8(0, 50));
    GIVES(oxppThreshold(a, dst, VALUES(10), VALUES(9), NULL, NULL), dst, U8(9, 200));
    GIVES(oxppThresholdBoth(a, dst, VALUES(10), VALUES(1), VALUES(20), VALUES(2), NULL), dst, U8(1, 2));
    GIVES(oxppCompare(a, b, NULL, dst, NULL, NULL), dst, U8(0, 255));
    GIVES(oxppCompareWithin(floats(F32(1, 2)), NULL, VALUES(1.25), dst, &near, NULL), dst, U8(255, 0));

    CHECK(oxppCompare(a, b, NULL, floats(NULL), NULL, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppNot(pixel(OXPP_CHANNELS_C1, NULL), dst, NULL) == NPP_SIZE_ERROR);
}

static void conversions(void) {
    const OxppImage *dst = bytes(NULL), *real = floats(NULL);
    OxppFloatRangeSettings empty = oxppFloatRangeDefaults();
    empty.high = empty.low;

    GIVES(oxppConvert(floats(F32(2.5f, 300)), dst, NULL, NULL), dst, U8(2, 255));
    GIVES(oxppScaleRange(pair(OXPP_ELEMENT_U16, U16(200, 65535)), dst, NULL, NULL), dst, U8(1, 255));
    GIVES(oxppScaleToFloat(bytes(U8(0, 255)), real, NULL, NULL), real, F32(0, 1));
    GIVES(oxppScaleFromFloat(floats(F32(0.25f, 2)), dst, NULL, NULL), dst, U8(64, 255));

    CHECK(oxppScaleToFloat(dst, real, &empty, NULL) == NPP_SCALE_RANGE_ERROR);
    CHECK(oxppConvert(dst, image(OXPP_ELEMENT_F32, OXPP_CHANNELS_C2, 1, 1, NULL), NULL, NULL) == NPP_DATA_TYPE_ERROR);
}

static void movement(void) {
    const OxppImage *dst = bytes(NULL), *grey = pixel(OXPP_CHANNELS_C1, U8(7));
    const OxppImage *rgb = pixel(OXPP_CHANNELS_C3, U8(1, 2, 3)), *three = pixel(OXPP_CHANNELS_C3, NULL);
    const OxppImage *four = pixel(OXPP_CHANNELS_C4, NULL);
    const OxppImage planes[] = {*pixel(OXPP_CHANNELS_C1, NULL), *pixel(OXPP_CHANNELS_C1, NULL), *grey};
    const OxppCopyChannelSettings last_to_first = {2, 0};
    const OxppSetChannelSettings second = {1}, fourth = {3};
    const OxppSwapChannelsSettings reversed = {{2, 1, 0, 3}};
    OxppPadSettings shifted = oxppPadDefaults();
    shifted.left = 1;

    GIVES(oxppCopy(bytes(U8(4, 5)), dst, NULL), dst, U8(4, 5));
    GIVES(oxppSet(dst, VALUES(6), NULL), dst, U8(6, 6));
    GIVES(oxppCopyMasked(NULL, VALUES(9), dst, bytes(U8(0, 1)), NULL), dst, U8(6, 9));
    GIVES(oxppCopyPadded(grey, dst, VALUES(8), &shifted, NULL), dst, U8(8, 7));
    GIVES(oxppDuplicate(grey, three, NULL), three, U8(7, 7, 7));
    GIVES(oxppCopyChannel(rgb, three, &last_to_first, NULL), three, U8(3, 7, 7));
    GIVES(oxppSetChannel(three, 5, &second, NULL), three, U8(3, 5, 7));
    GIVES(oxppSplit(rgb, planes, NULL), &planes[1], U8(2));
    GIVES(oxppMerge(planes, three, NULL), three, U8(1, 2, 3));
    GIVES(oxppSwapChannels(rgb, three, &reversed, NULL), three, U8(3, 2, 1));
    GIVES(oxppSwapAndFill(rgb, four, 255, NULL, NULL), four, U8(1, 2, 3, 255));

    CHECK(oxppSetChannel(three, 5, &fourth, NULL) == NPP_BAD_ARGUMENT_ERROR);
    CHECK(oxppSplit(grey, planes, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppMerge(NULL, three, NULL) == NPP_NULL_POINTER_ERROR);
}

static void compositing(void) {
    const OxppImage *front = pixel(OXPP_CHANNELS_C4, U8(200, 100, 0, 128));
    const OxppImage *back = pixel(OXPP_CHANNELS_C4, U8(0, 0, 50, 255)), *dst = pixel(OXPP_CHANNELS_C4, NULL);

    GIVES(oxppComposite(front, back, dst, NULL, NULL), dst, U8(100, 50, 25, 255));
    GIVES(oxppCompositeConstant(front, back, dst, 0, 255, NULL, NULL), dst, U8(0, 0, 50, 255));
    GIVES(oxppPremultiply(front, dst, NULL), dst, U8(100, 50, 0, 128));
    GIVES(oxppPremultiplyConstant(front, dst, 128, NULL), dst, U8(100, 50, 0, 64));
    GIVES(oxppSetAlpha(front, dst, 64, NULL), dst, U8(50, 25, 0, 64));
    GIVES(oxppCompositeKeyed(front, back, dst, 255, 255, VALUES(1, 2, 3, 4), NULL, NULL), dst, U8(200, 100, 0, 64));
    GIVES(oxppColourKey(front, back, dst, VALUES(200, 100, 0, 128), NULL), dst, U8(0, 0, 50, 255));

    CHECK(oxppSetAlpha(front, dst, 0.5, NULL) == NPP_BAD_ARGUMENT_ERROR);
}

int main(void) {
    arithmetic();
    logic_and_comparisons();
    conversions();
    movement();
    compositing();
    return 0;
}
