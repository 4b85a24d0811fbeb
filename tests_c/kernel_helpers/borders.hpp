// Views and borders, under oxpp's names and OpenCV's.
#ifndef KERNEL_HELPERS_BORDERS_HPP
#define KERNEL_HELPERS_BORDERS_HPP

#include <climits>
#include <oxpp/border.hpp>
#include <oxpp/view.hpp>

#include "expect.hpp"

using oxpp::Border;

// Each string is cv::borderInterpolate from -11 to 12, for lengths 1, 2 and 5. A dot is -1.
template <Border kind, template <class> class Plane, template <class> class Row, template <class> class Column>
OXPP_INLINE void border(int& failure, const char* const (&expected)[3]) {
    const int lengths[3] = {1, 2, 5};
    const auto index = [&](int which, int i) {
        return expected[which][i + 11] == '.' ? -1 : expected[which][i + 11] - '0';
    };
    for (int which = 0; which < 3; ++which)
        for (int i = -11; i <= 12; ++i) EXPECT(oxpp::border_index<kind>(i, lengths[which]) == index(which, i));

    short pixels[2][6] = {{0, 1, 2, 3, 4, -1}, {10, 11, 12, 13, 14, -1}};
    const auto ours = oxpp::with_border<kind>(oxpp::View<const short>(pixels[0], {5, 2}, 12), 99);
    const cv::cuda::PtrStep<short> pointer(pixels[0], 12);
    const Plane<float> plane(2, 5, 99.0f);
    const dev::BorderReader<cv::cuda::PtrStep<short>, Plane<float>> theirs(pointer, plane);
    if constexpr (kind == Border::constant) EXPECT(theirs.height == 2 && theirs.width == 5);
    for (int y = -11; y <= 12; ++y) {
        const int row = index(1, y);
        EXPECT(Column<int>(2, 99).at_low(y, pixels[0], 12) == (row < 0 ? 99 : 10 * row));
        for (int x = -11; x <= 12; ++x) {
            const int column = index(2, x), value = row < 0 || column < 0 ? 99 : 10 * row + column;
            EXPECT(ours(x, y) == value && theirs(y, x) == value && plane.at(y, x, pixels[0], 12) == value);
            EXPECT(Row<int>(5).at_high(x, pixels[0]) == (column < 0 ? 0 : column));
        }
    }
}

OXPP_INLINE void borders(int& failure) {
    border<Border::constant, dev::BrdConstant, dev::BrdRowConstant, dev::BrdColConstant>(
        failure, {"...........0............", "...........01...........", "...........01234........"});
    border<Border::replicate, dev::BrdReplicate, dev::BrdRowReplicate, dev::BrdColReplicate>(
        failure, {"000000000000000000000000", "000000000000111111111111", "000000000000123444444444"});
    border<Border::wrap, dev::BrdWrap, dev::BrdRowWrap, dev::BrdColWrap>(
        failure, {"000000000000000000000000", "101010101010101010101010", "401234012340123401234012"});
    border<Border::mirror, dev::BrdReflect101, dev::BrdRowReflect101, dev::BrdColReflect101>(
        failure, {"000000000000000000000000", "101010101010101010101010", "321012343210123432101234"});
    border<Border::reflect, dev::BrdReflect, dev::BrdRowReflect, dev::BrdColReflect>(
        failure, {"000000000000000000000000", "110011001100110011001100", "001234432100123443210012"});
}

static_assert(oxpp::border_index<Border::mirror>(INT_MIN, INT_MAX) == INT_MAX - 3);
static_assert(oxpp::border_index<Border::reflect>(INT_MAX, INT_MAX) == INT_MAX - 1);
static_assert(oxpp::border_index<Border::wrap>(INT_MIN, 5) == 2);

OXPP_INLINE void views(int& failure) {
    uchar bytes[2][8] = {};
    const oxpp::View<uchar, 3> upside_down(bytes[1], {2, 2}, -8);
    upside_down(1, 1) = {1, 2, 3};
    EXPECT(bytes[0][2] == 0 && bytes[0][3] == 1 && bytes[0][5] == 3 && bytes[0][6] == 0);
    const oxpp::View<const uchar, 3> read_only = upside_down;
    EXPECT(read_only.contains(1, 1) && !read_only.contains(2, 1) && !read_only.contains(0, -1));
    EXPECT(oxpp::with_border<Border::constant>(read_only, {7, 8, 9})(2, 0)[1] == 8);

    cv::gpu::PtrStepSzb image(2, 7, bytes[0], 8);
    image(1, 4) = 5;
    EXPECT(image.rows == 2 && image.cols == 7 && image.ptr(1)[4] == 5 && bytes[1][4] == 5);
}

#endif
