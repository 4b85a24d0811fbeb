// Windows' standard deviations, from integral images. Twin of rect_std_dev.rs.
#pragma once

#include <base/compensated.cuh>
#include <declared/statistics/rect_std_dev.cuh>

// A window's sum. Integers wrap, so it is right even where the integral has overflowed.
template <class T>
DEVICE T window_sum(const DevicePlane& integral, u32 x, u32 y, const DeviationTerms& terms) {
    using Exact = std::conditional_t<std::is_integral_v<T>, u32, T>;
    const T* top = reinterpret_cast<const T*>(row_of(integral, y)) + x;
    const T* bottom = reinterpret_cast<const T*>(row_of(integral, y + terms.height)) + x;
    return Exact(bottom[terms.width]) - Exact(bottom[0]) - Exact(top[terms.width]) + Exact(top[0]);
}

template <class Sum, class Square, class Out>
struct WindowDeviation {
    static DEVICE void run(const DeviationParams& params) {
        const DeviationTerms& terms = params.terms;
        const u32 y = quotient(blockIdx.x, params.blocks_across);
        const u32 x = (blockIdx.x - y * params.blocks_across.value) * DEVIATION_THREADS + threadIdx.x;
        await_previous_kernel();
        if (x >= params.dst.scalars) return;
        const Sum sum = window_sum<Sum>(params.sums, x, y, terms);
        const Square squares = window_sum<Square>(params.squares, x, y, terms);
        Out result;
        if (HAS_FAST_F64 || !in_f32(sum, squares, terms, result)) result = in_f64(sum, squares, terms);
        reinterpret_cast<Out*>(row_of(params.dst, y))[x] = result;
    }

    static DEVICE Out in_f64(f64 sum, f64 squares, const DeviationTerms& terms) {
        const f64 count = f64(terms.width) * terms.height, scatter = squares * count - sum * sum;
        const f64 deviation = scatter > 0 ? sqrt(scatter) / count : 0;
        if constexpr (std::is_integral_v<Out>) return saturate_cast<Out>((terms.truncates ? trunc(deviation) : deviation) * terms.factor);
        else return deviation;
    }

    // The same result, unless it returns false: for extreme numbers, and too near a step of the rounding.
    static DEVICE bool in_f32(Sum sum, Square squares, const DeviationTerms& terms, Out& result) {
        const u64 pixels = u64(terms.width) * terms.height;
        const u32 count = pixels;
        if (pixels >> 21) return false;
        if constexpr (std::is_integral_v<Square>) {
            // Up to here an f64 is exact too.
            if (__sad(sum, 0, 0) >> 26) return false;
            const f32 factor = bit_cast<f32>((__double2hiint(terms.factor) - (896 << 20)) << 3);
            const u64 scatter = max(i64(squares) * count - i64(sum) * sum, i64(0));
            const f32 deviation = sqrtf(fmaf(u32(scatter >> 32), 0x1p32f, u32(scatter))) / count;
            const auto rounded = [&](f32 near) { return saturate_cast<Out>((terms.truncates ? truncf(near) : near) * factor); };
            result = rounded(deviation * (1 - 0x1p-21f));
            return result == rounded(deviation * (1 + 0x1p-21f));
        } else {
            const f64 scatter = squares * count - f64(sum) * sum;
            const i32 upper = __double2hiint(scatter), exponent = (upper >> 20) - 1023;
            const u32 lower = __double2loint(scatter);
            result = 0;
            if (abs(exponent) > 64) return upper <= 0;
            const Compensated split = {bit_cast<f32>((upper - (896 << 20)) << 3 | lower >> 29), f32(lower << 3) * bit_cast<f32>((127 - 55 + exponent) << 23)};
            const Compensated deviation = (split.root().normalised() / Compensated{f32(count)}).normalised();
            result = deviation.high;
            return fmaf(deviation.low, 1 + 0x1p-14f, result) == result;
        }
    }
};
