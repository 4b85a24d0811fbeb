// Makes a large convolution's results from its correlation. Twin of large.rs, which explains it.
#pragma once

#include <declared/filter/convolve.cuh>
#include "../correlate/sums.cuh"
#include "../division.cuh"
#include "../rounding.cuh"

using LargeConvolveParams = WindowParamsWith<LargeConvolveTerms>;

template <class S, class K>
static __device__ __noinline__ f64 sum_directly(const LargeConvolveParams& params, i32 x, i32 y) {
    using Sum = std::conditional_t<std::is_integral_v<K>, i64, f64>;
    const FftTerms& fft = params.settings.fft;
    Sum sum = 0;
    for (i32 i = 0; i < params.x.window; ++i) {
        const SourceColumn<S> column(params, (x + i) * channel_count(params) + fft.channel);
        Sum of_column = 0;
#pragma unroll 4
        for (i32 j = 0; j < params.y.window; ++j) {
            const Sum tap = tap_in<K>(fft.taps, i, j), value = Sum(to_f64(element_in(params, column, y + j)));
            if (tap != 0) of_column += value * tap;
        }
        sum += of_column;
    }
    return f64(sum);
}

template <class S, class D, class K>
struct FinishLargeConvolve {
    static DEVICE D finished(const ConvolveTerms& terms, f64 sum) {
        if constexpr (std::is_integral_v<K>) return saturate_cast<D>(divided_wide(__double2ll_rn(sum), terms.quotient));
        else if constexpr (std::is_integral_v<D>) return saturate_cast<D>(__float2int_rz(rounded<D>(f32(sum), f32(terms.rounder))));
        else return saturate_cast<D>(f32(sum));
    }

    static DEVICE void run(const LargeConvolveParams& params) {
        await_previous_kernel();
        const auto& [terms, fft] = params.settings;
        const Correlated output(params);
        if (output.x >= params.x.outputs) return;
        const Reach reach = output.reach(fft);
        const f64 sum = output.sum(params, fft), greatest = greatest_sum(reach, array_at<TapSummary>(fft.summary)->magnitude);
        bool is_certain = is_narrow(reach) && isfinite(greatest);
        D result;
        if constexpr (std::is_integral_v<D>) {
            const f64 error = error_share(params) * greatest;
            result = finished(terms, sum - error);
            is_certain &= result == finished(terms, sum + error);
        } else {
            result = finished(terms, without_noise(sum, greatest));
        }
        output.store(params, fft, is_certain ? result : finished(terms, sum_directly<S, K>(params, output.x, output.y)));
    }
};
