// The arithmetic of a resize's two passes. Weights are what `Taps::weight` gives.
#pragma once

#include <declared/geometry/resize_as.cuh>
#include <loops/sample/pairs.cuh>
#include <loops/sample/samples.cuh>

template <class T, int C>
struct Channels {
    T values[C];

    DEVICE T& operator[](int c) { return values[c]; }
    DEVICE T operator[](int c) const { return values[c]; }

    static DEVICE Channels of(auto channel) {
        Channels all;
#pragma unroll
        for (int c = 0; c < C; ++c) all[c] = channel(c);
        return all;
    }
};

// Bytes as integers. Pillow rounds to bytes between the passes, and OpenCV does not.
struct FixedSums {
    using Scalar = u8;
    using Sum = u32;
    static constexpr Sum NOTHING = 0;
    static_assert(PILLOW_PRECISION == 2 * OPENCV_PRECISION);

    static DEVICE Sum add_first(Sum sum, u32 weight, u8 value) { return sum + weight * value; }
    static DEVICE Sum between(Sum sum, const Resampling& how) { return how.follows_pillow ? finish(sum) : sum; }
    static DEVICE Sum add_second(Sum sum, u32 weight, Sum value) { return sum + weight * value; }
    static DEVICE u8 finish(Sum sum) { return u8(min(max(i32(sum + (1 << (PILLOW_PRECISION - 1))) >> PILLOW_PRECISION, 0), 255)); }
};

template <class T>
struct FloatSums {
    using Scalar = T;
    using Sum = typename Samples<T>::Real;
    static constexpr Sum NOTHING = Samples<T>::NOTHING;

    static DEVICE Sum add_first(Sum sum, u32 weight, T value) {
        return fma(Sum(Samples<T>::first_weight(bit_cast<f32>(weight))), Samples<T>::load(value), sum);
    }
    static DEVICE Sum between(Sum sum, const Resampling&) { return sum; }
    static DEVICE Sum add_second(Sum sum, u32 weight, Sum value) { return fma(Sum(bit_cast<f32>(weight)), value, sum); }
    static DEVICE T finish(Sum sum) { return Samples<T>::finish(sum); }
};
