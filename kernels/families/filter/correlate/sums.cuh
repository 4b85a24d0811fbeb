// What the kernels that follow a correlation read: its taps, its sums, and how far those may be off.
#pragma once

#include <declared/filter/correlate.cuh>
#include <loops/window/source.cuh>

template <class K>
DEVICE K tap_in(const TapPlane& taps, i32 column, i32 row) {
    return *reinterpret_cast<const K*>(global(taps.data + i64(row) * taps.step + i64(column) * taps.stride));
}

template <class T>
DEVICE f64 to_f64(T value) {
    if constexpr (std::is_same_v<T, f16>) return saturate_cast<f32>(value);
    else return f64(value);
}

// `row` counts from the top of the first output's window.
template <class T>
DEVICE T element_in(const WindowParams& params, const SourceColumn<T>& column, i32 row) { return bit_cast<T>(column.at(params, row)); }

template <class T>
DEVICE T* array_at(u8* address) { return reinterpret_cast<T*>(global(address)); }

// Twins of the methods in `reach.rs`.
DEVICE f64 greatest_sum(const Reach& reach, f64 taps_magnitude) { return __hiloint2double(reach.greatest + 1, 0) * taps_magnitude; }
DEVICE bool is_narrow(const Reach& reach) { return reach.least != 0 && reach.greatest - min(reach.least, reach.greatest) <= NARROW_OCTAVES << 20; }
DEVICE f64 error_share(const WindowParams& params) { return 0x1p-53 * (FFT_ROUNDINGS + params.x.window + params.y.window); }
DEVICE f64 without_noise(f64 sum, f64 greatest) { return fabs(sum) <= 0x1p-53 * FFT_NOISE * greatest ? 0 : sum; }

// The output of a thread, in blocks of `FFT_THREADS` outputs along a row.
struct Correlated {
    i32 x, y;

    DEVICE explicit Correlated(const WindowParams& params) {
        y = quotient(blockIdx.x, params.tiles_across);
        x = (blockIdx.x - y * params.tiles_across.value) * FFT_THREADS + threadIdx.x;
    }

    DEVICE usize index(const WindowParams& params) const { return usize(y) * params.x.outputs + x; }

    DEVICE f64 sum(const WindowParams& params, const FftTerms& fft) const { return array_at<f64>(fft.sums)[index(params)]; }

    DEVICE Reach reach(const FftTerms& fft) const {
        return array_at<Reach>(fft.reaches)[quotient(y, fft.tile[1]) / 2 * fft.across.value + quotient(x, fft.tile[0])];
    }

    template <class D>
    DEVICE void store(const WindowParams& params, const FftTerms& fft, D result) const {
        reinterpret_cast<D*>(row_of(params.dst, y))[x * channel_count(params) + fft.channel] = result;
    }
};
