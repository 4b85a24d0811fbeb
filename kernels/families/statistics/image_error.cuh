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
};
