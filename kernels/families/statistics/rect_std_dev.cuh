// Windows' standard deviations, from integral images. Twin of rect_std_dev.rs.
#pragma once

#include <base/common.cuh>
#include <declared/statistics/rect_std_dev.cuh>

// A window's sum. Integers wrap, so it is right even where the integral has overflowed.
template <class T>
DEVICE f64 window_sum(const DevicePlane& integral, u32 x, u32 y, const DeviationTerms& terms) {
    using Exact = std::conditional_t<std::is_integral_v<T>, u32, T>;
    const T* top = reinterpret_cast<const T*>(row_of(integral, y)) + x;
    const T* bottom = reinterpret_cast<const T*>(row_of(integral, y + terms.height)) + x;
    const Exact sum = Exact(bottom[terms.width]) - Exact(bottom[0]) - Exact(top[terms.width]) + Exact(top[0]);
    if constexpr (std::is_integral_v<T>) return i32(sum);
    else return sum;
}

template <class Sum, class Square, class Out>
struct WindowDeviation {
    static DEVICE void run(const DeviationParams& params) {
        const DeviationTerms& terms = params.terms;
        const u32 y = quotient(blockIdx.x, params.blocks_across);
        const u32 x = (blockIdx.x - y * params.blocks_across.value) * DEVIATION_THREADS + threadIdx.x;
        await_previous_kernel();
        if (x >= params.dst.scalars) return;
        const f64 count = f64(terms.width) * terms.height, sum = window_sum<Sum>(params.sums, x, y, terms);
        const f64 scatter = window_sum<Square>(params.squares, x, y, terms) * count - sum * sum;
        const f64 deviation = scatter > 0 ? sqrt(scatter) / count : 0;
        Out& result = reinterpret_cast<Out*>(row_of(params.dst, y))[x];
        if constexpr (std::is_integral_v<Out>) result = saturate_cast<Out>((terms.truncates ? trunc(deviation) : deviation) * terms.factor);
        else result = deviation;
    }
};
