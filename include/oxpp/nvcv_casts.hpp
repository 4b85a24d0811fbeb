// CV-CUDA's casts, for nvcv_cuda.hpp. C++17, host and device.
#ifndef OXPP_NVCV_CASTS_HPP
#define OXPP_NVCV_CASTS_HPP

#define NVCV_CUDA_DROP_CAST_HPP
#define NVCV_CUDA_RANGE_CAST_HPP
#define NVCV_CUDA_SATURATE_CAST_HPP
#define NVCV_CUDA_STATIC_CAST_HPP

#include "math.hpp"
#include "nvcv_traits.hpp"

namespace oxpp::detail::cvcuda {

// Gives `function` of each element, in V's shape with elements of T. V's own type is kept if it is that already.
template <class T, class V, class Function>
OXPP_INLINE auto convert(V value, Function function) {
    using Same = std::conditional_t<is_dim3<V>, with_element_t<V, element_t<V>>, V>;
    using Converted = ::nvcv::cuda::ConvertBaseTypeTo<std::remove_cv_t<T>, V>;
    return lanewise<std::conditional_t<std::is_same_v<T, element_t<V>>, Same, Converted>>(function, value);
}

// saturate_cast, and for 64-bit integers too.
template <class To, class From>
OXPP_INLINE To saturate(From value) {
    constexpr To low = ::nvcv::cuda::Lowest<To>, high = ::nvcv::cuda::TypeTraits<To>::max;
    constexpr bool from_long = std::is_integral_v<From> && sizeof(From) > 4;
    if constexpr (std::is_floating_point_v<To> || (sizeof(To) <= 4 && !from_long)) {
        return cast_scalar<To>(value);
    } else if constexpr (std::is_floating_point_v<From>) {
        if (value != value) return 0;
        return value <= From(low) ? low : value >= From(high) ? high : To(std::nearbyint(value));
    } else {
        if constexpr (std::is_signed_v<From>)
            if (value < 0) return std::int64_t(value) < std::int64_t(low) ? low : To(value);
        return std::uint64_t(value) > std::uint64_t(high) ? high : To(value);
    }
}

// Maps an integer's range to a float's 0 to 1, or -1 to 1, and back.
template <class To, class From>
OXPP_INLINE To rescale(From value) {
    constexpr To high = ::nvcv::cuda::TypeTraits<To>::max;
    if constexpr (std::is_integral_v<From> && std::is_floating_point_v<To>) {
        constexpr To unit = 1 / To(::nvcv::cuda::TypeTraits<From>::max);
        return oxpp::max(To(value) * unit, To(-1));
    } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
        if constexpr (std::is_signed_v<To>)
            if (value <= -1) return -high;
        return value >= 1 ? high : saturate<To>(value * From(high));
    } else if constexpr (std::is_floating_point_v<To> && sizeof(To) < sizeof(From)) {
        return std::fabs(value) > high ? std::copysign(high, To(value)) : To(value);
    } else {
        return saturate<To>(value);
    }
}

}  // namespace oxpp::detail::cvcuda

namespace nvcv::cuda {

// Each of these three keeps the value's shape, and gives it elements of T.
template <class T, class U, class = Require<HasTypeTraits<T, U> && !IsCompound<T>>>
OXPP_INLINE auto StaticCast(U value) {
    return oxpp::detail::cvcuda::convert<T>(value, [](BaseType<U> x) { return static_cast<BaseType<T>>(x); });
}

template <class T, class U, class = Require<HasTypeTraits<T, U> && !IsCompound<T>>>
OXPP_INLINE auto RangeCast(U value) {
    using namespace oxpp::detail;
    return cvcuda::convert<T>(value, [](BaseType<U> x) { return cvcuda::rescale<BaseType<T>>(x); });
}

// T may also be the vector.
template <class T, class U, class = Require<!IsCompound<T> || NumComponents<T> == NumComponents<U>>>
OXPP_INLINE auto SaturateCast(U value) {
    using namespace oxpp::detail;
    return cvcuda::convert<BaseType<T>>(value, [](BaseType<U> x) { return cvcuda::saturate<BaseType<T>>(x); });
}

// The first N components.
template <int N, class T, class = Require<HasEnoughComponents<T, N>>>
OXPP_INLINE auto DropCast(T value) {
    MakeType<BaseType<T>, N> first;
    for (int i = 0; i < NumElements<decltype(first)>; ++i) cuda::GetElement(first, i) = cuda::GetElement(value, i);
    return first;
}

}  // namespace nvcv::cuda

#endif
