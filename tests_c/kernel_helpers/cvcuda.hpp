// The parts of nvcv::cuda that need one thread.
#ifndef KERNEL_HELPERS_CVCUDA_HPP
#define KERNEL_HELPERS_CVCUDA_HPP

#include <string_view>

#include "expect.hpp"

static_assert(cvcuda::NumComponents<float> == 0 && cvcuda::NumElements<float> == 1);
static_assert(cvcuda::NumComponents<const Vector<int>> == 3);
static_assert(cvcuda::TypeTraits<Vector<short>>::min == -32768 && cvcuda::TypeTraits<long long>::max == LLONG_MAX);
static_assert(cvcuda::TypeTraits<float>::min == FLT_MIN && cvcuda::Lowest<Vector<float>> == -FLT_MAX);
static_assert(cvcuda::HasTypeTraits<int, Vector<double, 4>> && !cvcuda::HasTypeTraits<int, void*>);
static_assert(!cvcuda::IsCompound<int>);
static_assert(std::is_same_v<cvcuda::MakeType<const float, 3>, const Vector<float>>);
static_assert(std::is_same_v<cvcuda::MakeType<int, 0>, int>);
static_assert(std::is_same_v<cvcuda::ConvertBaseTypeTo<float, Vector<uchar>>, Vector<float>>);
static_assert(std::string_view(cvcuda::TypeTraits<Vector<uchar>>::name) == "uchar3");
static_assert(std::string_view(cvcuda::TypeTraits<unsigned long long>::name) == "unsigned long long");

// No using-directive is needed.
OXPP_INLINE void cvcuda_operators(int& failure) {
    Vector<uchar> a = {200, 100, 3};
    const Vector<uchar> b = {200, 100, 4};
    static_assert(std::is_same_v<decltype(a == b), bool>);
    EXPECT(a == a + 0 && !(a == b) && a != b && !(a != +a) && cvcuda::dot(a, b) == 50012);
    EXPECT(is<int>(-a, -200, -100, -3) && is<int>(~a, -201, -101, -4) && is<int>(-Vector<short>{1, -2, 3}, -1, 2, -3));
    EXPECT(is<int>(a & b, 200, 100, 0) && is<int>(a | 1, 201, 101, 3) && is<int>(a ^ b, 0, 0, 7));
    EXPECT(is<int>(a % 7, 4, 2, 3) && is<int>(a << 1, 400, 200, 6) && is<int>(-a >> 2u, -50, -25, -1));
    a <<= 1;
    a *= host_half;
    EXPECT(is<uchar>(a, 72, 100, 3));
#ifdef OXPP_HAS_CUDA_VECTORS
    EXPECT(is<uint>(dim3(1, 2, 3) * dim3(4, 5, 6) + uint3{1, 1, 1}, 5, 11, 19));
    EXPECT(is<int>(cvcuda::StaticCast<int>(dim3(1, 2)), 1, 2, 1) && (float4{1, 2, 3, 4} * 0.5).w == 2);
#endif
}

OXPP_INLINE void cvcuda_casts(int& failure) {
    Vector<float> a = cvcuda::SetAll<Vector<float>>(300);
    cvcuda::GetElement(a, 0) = -1.5f;
    cvcuda::GetElement<1>(a) = 2.5f;
    const int scalar = 7;
    EXPECT(is<float>(a, -1.5, 2.5, 300) && cvcuda::GetElement(scalar, 2) == 7);
    EXPECT(is<int>(cvcuda::SetAll<3>(4), 4, 4, 4));
    EXPECT(is<int>(cvcuda::StaticCast<int>(a), -1, 2, 300) && cvcuda::StaticCast<uchar>(300) == 44);
    EXPECT(is<uchar>(cvcuda::SaturateCast<uchar>(a), 0, 2, 255));
    EXPECT(is<uchar>(cvcuda::SaturateCast<Vector<uchar>>(a), 0, 2, 255));
    EXPECT(cvcuda::SaturateCast<int>(LLONG_MIN) == INT_MIN && cvcuda::SaturateCast<long long>(ULLONG_MAX) == LLONG_MAX);
    EXPECT(cvcuda::SaturateCast<unsigned long long>(-1) == 0 && cvcuda::SaturateCast<long long>(1e30f) == LLONG_MAX);
    EXPECT(cvcuda::SaturateCast<long long>(-3.5) == -4 && cvcuda::SaturateCast<short>(-5LL) == -5);
    EXPECT(is<uchar>(cvcuda::RangeCast<uchar>(a / 5), 0, 128, 255));
    EXPECT(is<schar>(cvcuda::RangeCast<schar>(a / 1.25f - 1.5f), -127, 64, 127));
    EXPECT(is<float>(cvcuda::RangeCast<float>(Vector<short>{-32768, 0, 32767}), -1, 0, 1));
    EXPECT(cvcuda::RangeCast<float>(-1e300) == -FLT_MAX && cvcuda::RangeCast<uchar>(300) == 255);
    EXPECT(is<int>(cvcuda::DropCast<3>(Vector<int, 4>{1, 2, 3, 4}), 1, 2, 3) && cvcuda::DropCast<0>(a) == -1.5f);
}

OXPP_INLINE void cvcuda_math(int& failure) {
    using cvcuda::RoundMode;
    const Vector<float> a = {-1.5f, 2.5f, 300}, b = {-1.5f, 2.5f, 4};
    EXPECT(is<float>(cvcuda::round<RoundMode::DOWN>(a), -2, 2, 300) && is<float>(cvcuda::round(a), -2, 2, 300));
    EXPECT(is<int>(cvcuda::round<RoundMode::UP, int>(a), -1, 3, 300) && is<int>(cvcuda::round<int>(a), -2, 2, 300));
    EXPECT(cvcuda::round<RoundMode::ZERO, float>(-1.5f) == -1 && cvcuda::round<float>(3.5f) == 4);
    EXPECT(is<uchar>(cvcuda::round<uchar>(a), 0, 2, 44) && cvcuda::round<long long>(5e9) == 5000000000);
    EXPECT(is<float>(cvcuda::clamp(a, 0, 255), 0, 2.5, 255) && cvcuda::min(a, b) == b && cvcuda::max(a, b) == a);
    EXPECT(std::isnan(cvcuda::clamp(NAN, 0, 1)) && cvcuda::min(300, cvcuda::TypeTraits<int>::max) == 300);
    EXPECT(is<float>(cvcuda::sqrt(b * b), 1.5, 2.5, 4) && is<float>(cvcuda::abs(b), 1.5, 2.5, 4));
    EXPECT(cvcuda::abs(short(-32768)) == -32768);
    EXPECT(cvcuda::abs(Vector<short, 2>{-32768, -1}) == Vector<short, 2>{32767, 1});
    EXPECT(cvcuda::sqrt(8) == 2 && cvcuda::exp(1) == 2 && cvcuda::exp(2) == 7 && cvcuda::pow(2, 1.5f) == 2);
    EXPECT(cvcuda::pow(-3, 3) == -27);
    EXPECT(cvcuda::abs(cvcuda::exp(1.0f) - 2.718282f) < 1e-5f && cvcuda::abs(cvcuda::pow(3.0f, 2) - 9) < 1e-5f);
}

#endif
