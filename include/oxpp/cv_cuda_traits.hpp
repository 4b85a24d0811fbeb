// OpenCV's descriptions of types, for cv_cuda_device.hpp. C++17, host and device.
#ifndef OXPP_CV_CUDA_TRAITS_HPP
#define OXPP_CV_CUDA_TRAITS_HPP

#define OPENCV_CUDA_LIMITS_HPP
#define OPENCV_CUDA_TYPE_TRAITS_HPP
#define OPENCV_CUDA_VEC_TRAITS_HPP

#include <cfloat>
#include <climits>
#include <limits>

#include "cv_cuda_types.hpp"
#include "operators.hpp"

namespace cv::cuda::device {

// TypeVec<float, 3>::vec_type is float3, or an oxpp::Vec without CUDA's headers. One channel is the scalar.
template <class T, int N>
struct TypeVec {
    using vec_type = std::conditional_t<
        N == 1, T, typename oxpp::detail::cuda_vector<oxpp::detail::lane_t<oxpp::element_t<T>>, N>::type>;
};

template <int N>
struct TypeVec<bool, N> : TypeVec<uchar, N> {};

// OpenCV's transform moves eight elements at a time in these.
template <class T>
struct TypeVec<T, 8> {
    struct alignas(8 * sizeof(T)) vec_type {
        T a0, a1, a2, a3, a4, a5, a6, a7;
    };
};

template <>
struct TypeVec<bool, 8> : TypeVec<uchar, 8> {};

template <class V>
struct VecTraits {
    using elem_type = oxpp::element_t<V>;
    enum { cn = oxpp::lanes_v<V> };

    static OXPP_INLINE V all(elem_type value) { return oxpp::detail::static_cast_lanes<V>(value); }

    template <class... T, std::enable_if_t<sizeof...(T) == cn && (std::is_arithmetic_v<T> && ...), int> = 0>
    static OXPP_INLINE V make(T... values) {
        return V{elem_type(values)...};
    }

    static OXPP_INLINE V make(const elem_type* values) {
        oxpp::Vec<elem_type, cn> lanes;
        for (int i = 0; i < cn; ++i) lanes[i] = values[i];
        return oxpp::detail::static_cast_lanes<V>(lanes);
    }
};

template <class T>
struct TypeTraits {
    using NonConstType = std::remove_const_t<T>;
    using NonVolatileType = std::remove_volatile_t<T>;
    using UnqualifiedType = std::remove_cv_t<T>;
    using ReferredType = std::remove_reference_t<T>;
    using PointeeType = std::conditional_t<std::is_pointer_v<ReferredType>, std::remove_pointer_t<ReferredType>, void>;
    using ParameterType = std::conditional_t<std::is_scalar_v<T>, T, const T&>;

    enum { isConst = std::is_const_v<ReferredType>, isVolatile = std::is_volatile_v<ReferredType> };
    enum { isReference = std::is_reference_v<T>, isPointer = std::is_pointer_v<ReferredType> };
    enum { isIntegral = std::is_integral_v<T>, isFloat = std::is_floating_point_v<T> };
    enum { isUnsignedInt = std::is_unsigned_v<T>, isSignedInt = std::is_integral_v<T> && std::is_signed_v<T> };
    enum { isArith = std::is_arithmetic_v<T>, isVec = oxpp::detail::is_vector<UnqualifiedType> };
};

template <class T>
struct numeric_limits {
    static constexpr bool is_signed = std::is_signed_v<T>;

    static OXPP_INLINE constexpr T min() { return min_; }
    static OXPP_INLINE constexpr T max() { return max_; }
    static OXPP_INLINE constexpr T epsilon() { return epsilon_; }

private:
    // A kernel may read these, though it may not call the functions.
    static constexpr T min_ = std::numeric_limits<T>::min(), max_ = std::numeric_limits<T>::max();
    static constexpr T epsilon_ = std::numeric_limits<T>::epsilon();
};

}  // namespace cv::cuda::device

#endif
