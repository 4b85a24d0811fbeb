/* Each function of oxpp.h that takes any mix of real types, and some of their refusals. */
#include "images.h"

#define U8(...) ((const Npp8u[]){__VA_ARGS__})
#define I8(...) ((const Npp8s[]){__VA_ARGS__})
#define I16(...) ((const Npp16s[]){__VA_ARGS__})
#define F64(...) ((const Npp64f[]){__VA_ARGS__})
#define GIVES(call, result, want) CHECK((call) == NPP_SUCCESS && holds(result, want))

/* Two pixels of one channel. */
static OxppImage *pair(OxppElement element, const void *values) {
    return image(element, OXPP_CHANNELS_C1, 2, 1, values);
}

int main(void) {
    const OxppImage *a = pair(OXPP_ELEMENT_U8, U8(8, 200)), *b = pair(OXPP_ELEMENT_I8, I8(-3, 100));
    const OxppImage *bytes = pair(OXPP_ELEMENT_U8, NULL), *shorts = pair(OXPP_ELEMENT_I16, NULL);
    const OxppImage *doubles = pair(OXPP_ELEMENT_F64, NULL), *mask = pair(OXPP_ELEMENT_U8, U8(0, 1));
    OxppArithmeticSettings arithmetic = oxppArithmeticDefaults();
    OxppConvertScaledSettings scaled = oxppConvertScaledDefaults();
    OxppWeightedSumSettings weights = oxppWeightedSumDefaults();
    OxppMathSettings math = oxppMathDefaults();
    OxppPowSettings power = oxppPowDefaults();
    OxppApplyThresholdSettings threshold = oxppApplyThresholdDefaults();
    OxppCompareSettings compare = oxppCompareDefaults();
    arithmetic.operation = OXPP_OPERATOR_SUB;
    arithmetic.is_reversed = true;
    scaled.scale = 0.5;
    scaled.shift = -1;
    weights.beta = -2;
    math.function = OXPP_MATH_FUNCTION_SQRT;
    power.exponent = 3;
    threshold.level = 99.5;
    compare.comparison = OXPP_COMPARISON_NOT_EQUAL;

    GIVES(oxppArithmetic(a, b, NULL, shorts, NULL, NULL, NULL), shorts, I16(5, 300));
    GIVES(oxppArithmetic(a, NULL, F64(0.75), shorts, mask, &arithmetic, NULL), shorts, I16(5, -199));
    GIVES(oxppConvertScaled(b, doubles, NULL, &scaled, NULL), doubles, F64(-2.5, 49));
    GIVES(oxppCopyMasked(NULL, F64(0.1), doubles, mask, NULL), doubles, F64(-2.5, 0.1));
    GIVES(oxppWeightedSum(a, b, bytes, &weights, NULL), bytes, U8(14, 0));
    GIVES(oxppMath(a, bytes, &math, NULL), bytes, U8(3, 14));
    GIVES(oxppApplyThreshold(a, bytes, &threshold, NULL), bytes, U8(0, 255));
    GIVES(oxppCompareElements(a, NULL, F64(200), bytes, &compare, NULL), bytes, U8(255, 0));
    GIVES(oxppInRange(b, F64(-1000), F64(99.5), bytes, NULL), bytes, U8(255, 0));
    GIVES(oxppPow(b, b, &power, NULL), b, I8(-27, 127));

    arithmetic.scale = 2;
    CHECK(oxppArithmetic(a, a, NULL, bytes, NULL, &arithmetic, NULL) < 0);
    arithmetic = oxppArithmeticDefaults();
    arithmetic.operation = OXPP_OPERATOR_XOR;
    CHECK(oxppArithmetic(doubles, doubles, NULL, doubles, NULL, &arithmetic, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppConvertScaled(pair(OXPP_ELEMENT_U32, NULL), bytes, NULL, &scaled, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppCompareElements(pair(OXPP_ELEMENT_COMPLEX_F32, NULL), NULL, F64(1), bytes, NULL, NULL) == NPP_DATA_TYPE_ERROR);
    CHECK(oxppInRange(a, F64(0), F64(1), shorts, NULL) < 0 && holds(shorts, I16(5, -199)));
    return 0;
}
