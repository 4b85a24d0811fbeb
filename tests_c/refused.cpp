// Each case must fail to compile, with one static_assert and a few lines.
#include <oxpp/oxpp.hpp>

using namespace oxpp;

void refused(View<std::uint8_t> bytes, View<float> floats, View<long double> unknown, View<const float> constant) {
    (void)bytes, (void)floats, (void)unknown, (void)constant;
#if CASE == 1
    bitwise_not(floats, floats);
#elif CASE == 2
    add(floats, 1, floats, ScaleFactor(1));
#elif CASE == 3
    convert(bytes, unknown);
#elif CASE == 4
    resize(unknown, unknown);
#elif CASE == 5
    rgb_to_gray(bytes, bytes);
#elif CASE == 6
    ops::filter_median(unknown, unknown);
#elif CASE == 7
    ops::canny(ops::at(floats, {1, 1}), bytes);
#elif CASE == 8
    ops::filter_box(floats, constant);
#elif CASE == 9
    ops::rgb_to_yuv(floats, floats);
#endif
}
