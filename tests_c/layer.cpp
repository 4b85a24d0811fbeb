// The C++ layer against plain references, on the GPU if one is usable.
#include <oxpp/math.hpp>
#include <oxpp/oxpp.hpp>
#include <vector>

#include "check.h"

using namespace oxpp;
using u8 = std::uint8_t;
constexpr Size SIZE = {37, 6};

#define THROWS(expected, text, ...)                                        \
    try {                                                                  \
        __VA_ARGS__;                                                       \
        CHECK(!"it throws");                                               \
    } catch (const Error& error) {                                         \
        CHECK(error.status() == expected && strstr(error.what(), text));   \
    }

#define TAKES(name)                                                                 \
    template <class... A>                                                           \
    constexpr auto name##_takes(int) -> decltype(name(std::declval<A>()...), true) { \
        return true;                                                                \
    }                                                                               \
    template <class...>                                                             \
    constexpr bool name##_takes(long) { return false; }
TAKES(add)

static_assert(add_takes<View<u8>, Image<u8>&, Image<u8>&>(0) && add_takes<View<u8>, int, View<u8>, ScaleFactor>(0));
static_assert(!add_takes<View<u8>, View<u8>, const Image<u8>&>(0) && !add_takes<View<u8>, int, View<const u8>>(0));
static_assert(!add_takes<View<u8>, View<u8, 3>, View<u8>>(0));
static_assert(!add_takes<View<u8>, double, View<u8>>(0) && add_takes<View<float>, double, View<float>>(0));
// refused.cpp has the element types that an operation lacks.
static_assert(!std::is_copy_constructible_v<Image<u8>> && !std::is_convertible_v<Image<u8>, View<u8>>);
static_assert(int(Border::constant) == OXPP_BORDER_CONSTANT && int(Border::reflect) == OXPP_BORDER_REFLECT);

template <class T, int C, class Function>
void each_element(View<T, C> view, Function function) {
    for (int y = 0; y < view.height(); ++y)
        for (int i = 0; i < view.width() * C; ++i) function(reinterpret_cast<T*>(view.row(y))[i], i / C, y, i % C);
}

template <class T, int C = 1, class Function>
Image<T, C> make(Function value, Size size = SIZE) {
    Image<T, C> host(size, Memory::host), image(size);
    each_element(host.view(), [&](T& element, int x, int y, int c) { element = saturate_cast<T>(value(x, y, c)); });
    copy(host, image);
    return image;
}

template <class T, int C, class Function>
bool holds(const Image<T, C>& image, Function value, double tolerance = 0) {
    Image<T, C> host(image.size(), Memory::host);
    copy(image, host);
    bool same = true;
    each_element(host.view(), [&](T element, int x, int y, int c) {
        const T expected = saturate_cast<T>(value(x, y, c));
        same &= std::fabs(saturate_cast<double>(element) - saturate_cast<double>(expected)) <= tolerance;
    });
    return same;
}

// The lambda for a value in terms of x, y and c.
#define AT(...) [&]([[maybe_unused]] int x, [[maybe_unused]] int y, [[maybe_unused]] int c) { return (__VA_ARGS__); }
#define A (4 * x + 9 * y + 20 * c)
#define B (1 << (x + y + c) % 4)
#define GIVES(call, ...)                        \
    do {                                        \
        call;                                   \
        CHECK(holds(out, AT(__VA_ARGS__)));     \
    } while (0)

template <class T, int C>
void arithmetic() {
    const auto a = make<T, C>(AT(A)), b = make<T, C>(AT(B));
    Image<T, C> out(SIZE);
    GIVES(fill(out, 7), 7);
    GIVES(add(out, a, out), A + 7);
    GIVES(add(a, 100, out), A + 100);
    GIVES(subtract(a, b, out), A - B);
    GIVES(subtract(a, 50, out), A - 50);
    GIVES(multiply(a, b, out), A * B);
    GIVES(multiply(a, 3, out), A * 3);
    GIVES(divide(a, b, out), double(A) / B);
    GIVES(divide(a, 4, out), A / 4.0);
    GIVES(square(b, out), B * B);
    if constexpr (C == 3) GIVES(add(a, {1, 2, 3}, out), A + c + 1);
    if constexpr (std::is_integral_v<T>) {
        GIVES(multiply(a, b, out, ScaleFactor(2)), A * B / 4.0);
        GIVES(subtract(a, 5, out, ScaleFactor(1)), (A - 5) / 2.0);
        GIVES(square(a, out, ScaleFactor(8)), A * A / 256.0);
    }
}

void pointwise() {
    const auto a = make<u8, 3>(AT(A)), b = make<u8, 3>(AT(B));
    Image<u8, 3> out(SIZE);
    GIVES(square_root(a, out), std::sqrt(A));
    GIVES(absolute_difference(b, a, out), std::abs(A - B));
    GIVES(bitwise_and(a, b, out), A & B);
    GIVES(bitwise_or(a, b, out), A | B);
    GIVES(bitwise_xor(a, b, out), A ^ B);
    GIVES(bitwise_not(a, out), 255 - A);
    GIVES(threshold_above(a, out, 100, {1, 2, 3}), A > 100 ? c + 1 : A);
    GIVES(threshold_below(a, out, 100, 5), A < 100 ? 5 : A);
    GIVES(convert(make<float, 3>(AT(A * 1.5 - 20)), out), A * 1.5 - 20);
    GIVES(convert(make<short, 3>(AT(A * 2 - 20)), out), A * 2 - 20);
    GIVES(swap_channels(a, out, {1, 2, 0}), A + 20 * ((c + 1) % 3 - c));
}

void single_channel() {
    const auto a = make<float>(AT(A / 2.0 - 30)), b = make<float>(AT(B));
    Image<u8> out(SIZE);
    GIVES(compare(a, b, out, Comparison::less), A / 2.0 - 30 < B ? 255 : 0);
    GIVES(compare(a, 6, out, Comparison::greater_equal), A >= 72 ? 255 : 0);
    Image<float> magnitude(SIZE);
    Image<int> whole(SIZE);
    absolute(a, magnitude);
    convert(magnitude, whole);
    CHECK(holds(whole, AT(std::fabs(A / 2.0 - 30))));
}

void colour() {
    const auto orange = make<u8, 3>(AT(c == 0 ? 200 : c == 1 ? 100 : 0));
    Image<u8> out(SIZE);
    GIVES(rgb_to_gray(make<u8, 4>(AT(c == 0 ? 200 : 10)), out), 67);
    GIVES(bgr_to_gray(orange, out), 82);
    Image<u8, 3> other(SIZE), back(SIZE);
    rgb_to_hsv(orange, other);
    hsv_to_rgb(other, back);
    CHECK(holds(other, AT(c == 0 ? 21 : c == 1 ? 255 : 200), 1) && holds(back, AT(200 - 100 * c), 3));
    rgb_to_ycbcr(orange, other);
    ycbcr_to_rgb(other, back);
    CHECK(holds(other, AT(c == 0 ? 118 : c == 1 ? 69 : 179), 1) && holds(back, AT(200 - 100 * c), 3));
}

void geometry() {
    const auto a = make<float, 3>(AT(A));
    Image<float, 3> out(SIZE), tall({6, 37}), big({74, 24}), small({18, 2});
    GIVES(mirror(a, out, Flip::left_right), A + 4 * (36 - 2 * x));
    GIVES(mirror(a, out, Flip::top_bottom), A + 9 * (5 - 2 * y));
    GIVES((fill(out, -1), warp_affine(a, out, {{1, 0, 2}, {0, 1, 1}})), x >= 2 && y >= 1 ? A - 17 : -1);
    GIVES((fill(out, -1), warp_perspective(a, out, {{2, 0, 6}, {0, 2, 0}, {0, 0, 2}})), x >= 3 ? A - 12 : -1);
    const auto x_map = make<float>(AT(x / 2.0)), y_map = make<float>(AT(1));
    GIVES(remap(a, out, x_map, y_map), 2 * x + 9 + 20 * c);
    transpose(a, tall);
    CHECK(holds(tall, AT(4 * y + 9 * x + 20 * c)));
    resize(a, big);
    CHECK(holds(big, AT(4 * clamp(x / 2.0 - 0.25, 0, 36) + 9 * clamp(y / 4.0 - 0.375, 0, 5) + 20 * c), 1e-3));
    resize(a.roi({1, 0, 36, 6}), small, Interpolation::area);
    CHECK(holds(small, AT(4 * (2 * x + 1.5) + 9 * (3 * y + 1) + 20 * c), 1e-3));
    resize(a.roi({0, 0, 1, 6}), big);
    CHECK(holds(big, AT(0 * x + 9 * clamp(y / 4.0 - 0.375, 0, 5) + 20 * c), 1e-3));
    THROWS(NPP_RESIZE_FACTOR_ERROR, "no side grow", resize(a, big, Interpolation::area));
}

// The factors are rounded quotients, which must not cost the last row or column.
void resize_writes_everything() {
    for (int from = 2; from <= 50; ++from) {
        const auto src = make<u8>(AT(200), {from, from});
        for (int to = 1; to <= 50; ++to) {
            Image<u8> out({to, to});
            GIVES((fill(out, 0), resize(src, out)), 200);
            if (to < from) GIVES((fill(out, 0), resize(src, out, Interpolation::area)), 200);
        }
    }
}

template <Border border>
void filter() {
    const auto a = make<u8>(AT(A));
    const auto across = make<float>(AT(x == 0), {5, 1}), down = make<float>(AT(x == 3), {4, 1});
    const auto shifted = [](int x, int y, int c) {
        x = border_index<border>(x + 2, SIZE.width), y = border_index<border>(y - 1, SIZE.height);
        return x < 0 || y < 0 ? 0 : A;
    };
    Image<u8> out(SIZE);
    GIVES(convolve_separable(a, out, across, down, border), shifted(x, y, c));
}

// What view_of needs of cv::Mat and cv::cuda::GpuMat.
struct Matrix {
    int rows, cols;
    std::size_t step;
    u8* data;
    int depth() const { return 5; }
    int channels() const { return 3; }
};

void views_and_errors() {
    float values[2][8] = {};
    Matrix matrix = {2, 2, sizeof values[0], reinterpret_cast<u8*>(values)};
    fill(view_of<float, 3>(matrix).roi({1, 1, 1, 1}), {1, 2, 3.5});
    CHECK(values[1][2] == 0 && values[1][3] == 1 && values[1][5] == 3.5f && values[1][6] == 0);
    static_assert(std::is_same_v<decltype(view_of<float, 3>(std::as_const(matrix))), View<const float, 3>>);
    THROWS(NPP_DATA_TYPE_ERROR, "depth is 5", view_of<int, 3>(matrix));
    THROWS(NPP_NUMBER_OF_CHANNELS_ERROR, "is 3, not 1", view_of<float>(matrix));
    THROWS(NPP_SIZE_ERROR, "dimensions", view_of<float, 3>(Matrix{-1, -1, 0, nullptr}));
    THROWS(NPP_STEP_ERROR, "step", view_of<float, 3>(Matrix{1, 1, std::size_t(1) << 31, nullptr}));

    Image<u8> image(SIZE), other({37, 5});
    THROWS(NPP_RECTANGLE_ERROR, "37 x 6", image.roi({30, 0, 8, 1}));
    THROWS(NPP_RECTANGLE_ERROR, "37 x 6", image.roi({1, 0, NPP_MAX_32S, 1}));
    THROWS(NPP_SIZE_ERROR, "add: an image is 37 x 5", add(image, other, image));
    THROWS(NPP_SIZE_ERROR, "copy", copy(other, image));
    THROWS(NPP_SIZE_ERROR, "transpose", transpose(image, other));
    THROWS(NPP_RANGE_ERROR, "-1", add(image, -1, image));
    THROWS(NPP_RANGE_ERROR, "256", fill(image, 256));
    THROWS(NPP_SIZE_ERROR, "nWidth", Image<u8>({-1, 1}));
    THROWS(NPP_NULL_POINTER_ERROR, "oxppSet", fill(View<u8>(nullptr, SIZE), 0));

    const u8* data = image.view().data();
    other = std::move(image);
    CHECK(other.view().data() == data && other.height() == 6 && !image.view().data() && image.width() == 0);
    Stream().synchronize();
}

int main() {
    arithmetic<u8, 1>();
    arithmetic<u8, 3>();
    arithmetic<std::uint16_t, 4>();
    arithmetic<short, 3>();
    arithmetic<half, 3>();
    arithmetic<float, 1>();
    pointwise();
    single_channel();
    colour();
    geometry();
    resize_writes_everything();
    filter<Border::constant>();
    filter<Border::replicate>();
    filter<Border::wrap>();
    filter<Border::mirror>();
    filter<Border::reflect>();
    views_and_errors();
    puts("the C++ layer passed");
}
