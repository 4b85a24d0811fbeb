// oxpp's own operators and math, beside CV-CUDA's.
#ifndef KERNEL_HELPERS_ARITHMETIC_HPP
#define KERNEL_HELPERS_ARITHMETIC_HPP

#include <oxpp/view.hpp>

#include "expect.hpp"

OXPP_INLINE void arithmetic(int& failure) {
    using namespace oxpp::operators;
    Vector<uchar> a = {200, 100, 3};
    EXPECT(is<int>(a + a, 400, 200, 6) && is<int>(1 - a, -199, -99, -2) && is<int>(a / 2, 100, 50, 1));
    EXPECT(is<float>(-(a * 0.5f), -100, -50, -1.5) && is<double>(a / 2.0, 100, 50, 1.5));
    a *= 0.5f;
    a += Vector<int>{1, 2, 3};
    EXPECT(is<uchar>(a, 101, 52, 4));
    EXPECT(is<short>(-Vector<short>{1, -2, 3}, -1, 2, -3) && is<float>(a * host_half, 50.5, 26, 2));
    EXPECT(oxpp::sqrt(8) == 3 && oxpp::exp(1) == 3 && oxpp::abs(schar(-128)) == 127);
    static_assert(!oxpp::detail::is_vector<oxpp::Rect>);
}

#endif
