// Each kind of parameter that oxpp::ops has, on the GPU if one is usable.
#include <oxpp/oxpp.hpp>
#include <vector>

#include "check.h"

using namespace oxpp;
using u8 = std::uint8_t;

template <class T, int C = 1>
Image<T, C> row_of(const std::vector<T>& values) {
    const Size size = {int(values.size()) / C, 1};
    Image<T, C> image(size);
    copy(View<const T, C>(values.data(), size), image);
    return image;
}

template <class T, int C>
bool holds(const Image<T, C>& image, const std::vector<T>& wanted) {
    std::vector<T> got(image.width() * C);
    copy(image, View<T, C>(got.data(), image.size()));
    return got == wanted;
}

template <class Call>
NppStatus status_of(Call call) try {
    return call(), NPP_SUCCESS;
} catch (const Error& error) {
    return error.status();
}

void operands_and_values() {
    auto pixels = row_of<u8, 3>({1, 2, 3, 4, 5, 6});
    ops::add(pixels, {10, 20, 30}, pixels);
    ops::add(pixels, pixels, pixels);
    ops::sub(pixels, 2, pixels, {}, Stream());
    CHECK(holds(pixels, {20, 42, 64, 26, 48, 70}));
    ops::threshold(pixels, pixels, 45, {0, 1, 2});
    CHECK(holds(pixels, {0, 1, 64, 0, 48, 70}));
    CHECK(status_of([&] { ops::set(pixels, {1, 2}); }) == NPP_NUMBER_OF_CHANNELS_ERROR);

    auto complex = row_of<std::complex<float>>({{1, 2}});
    ops::mul(complex, {0, 1}, complex);
    CHECK(holds(complex, {{-2, 1}}));
}

void filters_and_settings() {
    const auto src = row_of<float>({0, 3, 6, 30, 12});
    Image<float> whole({5, 1}), part({2, 1});
    ops::filter_max(src, whole);
    CHECK(holds(whole, {3, 6, 30, 30, 30}));
    OxppBoxSettings settings = oxppBoxDefaults();
    settings.window = {{2, 1}, {1, 0}};
    ops::filter_box(ops::at(src, {2, 0}), part, settings);
    CHECK(holds(part, {4.5, 18}));
    ops::dilate(src, whole, row_of<u8>({1, 0, 0}), {3, 1}, {1, 0});
    CHECK(holds(whole, {0, 0, 3, 6, 30}));
}

void lists_frames_and_optional_images() {
    const auto colours = row_of<u8, 3>({255, 0, 0, 0, 0, 255});
    Image<u8> first({2, 1}), second({2, 1}), third({2, 1}), grey({2, 1});
    ops::split(colours, {first, second, third});
    CHECK(holds(first, {255, 0}) && holds(third, {0, 255}));
    CHECK(status_of([&] { ops::split(colours, {first, second}); }) < 0);
    ops::weigh_to_grey(colours, grey);
    CHECK(holds(grey, {76, 29}));
    const ops::Source described(colours);
    OxppFrame reversed = oxppFrameOf(described);
    reversed.order = OXPP_ORDER_BGR;
    ops::weigh_to_grey(reversed, grey);
    CHECK(holds(grey, {29, 76}));

    Image<double> mean({1, 1}), deviation({1, 1});
    ops::mean_std_dev(grey, nullptr, mean, deviation);
    CHECK(holds(mean, {52.5}) && holds(deviation, {23.5}));
    ops::mean_std_dev(grey, third, mean, deviation);
    CHECK(holds(mean, {76}));
    OxppCount bytes;
    check(oxppGetReductionScratchBytes({1 << 20, 1}, &bytes));
    Image<u8> scratch({int(bytes), 1});
    const auto large = row_of<u8>(std::vector<u8>(1 << 20, 1));
    ops::sum(large, mean, {}, {scratch.view().data(), std::size_t(bytes)});
    CHECK(holds(mean, {1 << 20}));
}

int main() {
    operands_and_values();
    filters_and_settings();
    lists_frames_and_optional_images();
    puts("oxpp::ops passed");
}
