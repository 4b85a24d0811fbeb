// One error for all channels of two images. Twin of image_error.rs.
#pragma once

#include "norm.cuh"

template <class T, int NORM>
struct ReduceRelativeError : Reducer<ReduceRelativeError<T, NORM>, T, 2, Reach::FLAT>, Norms<f64, void, NORM, 1> {
    DEVICE void add(T a, T b, u32, u32) {
        const f64 error = relative_distance(a, b);
        if (has_squares<T> && NORM == NORM_L1 && error == 0) return;
        this->include(0, has_squares<T> && NORM == NORM_L1 ? sqrt(error) : error);
    }

    static DEVICE Terms<1> terms(T a, T b, const auto&) requires has_narrow_parts<T> {
        const Compensated error = compensated_relative_gap(a, b);
        return {{{has_squares<T> ? error.normalised().root() : error}}};
    }
};

template <class T>
    requires(std::is_same_v<T, f32> || (!HAS_FAST_F64 && has_squares<T> && sizeof(T) == 8))
struct ReduceRelativeError<T, NORM_INF> : Reducer<ReduceRelativeError<T, NORM_INF>, T, 2, Reach::FLAT>,
                                          GreatestGap<ReduceRelativeError<T, NORM_INF>, T> {
    static DEVICE f32 rough(T a, T b) { return compensated_relative_gap(a, b).high; }
    static DEVICE f64 exact(T a, T b) { return relative_distance(a, b); }
    DEVICE void add(T a, T b, u32, u32) { this->include(a, b); }
};

// Fractions of integers are compared exactly, and only the greatest is divided out.
template <class T>
    requires(sizeof(T) <= 4 && !std::is_same_v<T, f32>)
struct ReduceRelativeError<T, NORM_INF> : Reducer<ReduceRelativeError<T, NORM_INF>, T, 2, Reach::FLAT> {
    using Report = ReportPeak<f64>;
    using Product = std::conditional_t<sizeof(T) == 4, u64, u32>;
    decltype(whole_gap(T{}, T{})) error = 0;
    u32 size = 1;

    DEVICE void add(T a, T b, u32, u32) {
        const auto own_error = whole_gap(a, b);
        const u32 own_size = max(u32(whole_gap(a, T{})), u32(whole_gap(b, T{})));
        if (Product(own_error) * size > Product(error) * own_size) error = own_error, size = own_size;
    }

    DEVICE Peaks<f64, 1> total() const { return {{f64(error) / size}}; }
};
