// Filters that weigh a pixel against the output's own. Twin of core's loops/window/adaptive.rs.
#pragma once

#include <loops/window/window.cuh>

// 2 to a power that is not positive, within 3e-7. Lower powers than `floor` count as that.
DEVICE f32 decay(f32 power, f32 floor = -125) {
    constexpr f32 SHIFTER = 0x1.8p23f;
    power = fmaxf(power, floor);
    const f32 shifted = power + SHIFTER, f = power - (shifted - SHIFTER);
    const f32 near = fmaf(fmaf(fmaf(fmaf(fmaf(0.001326472f, f, 0.009671513f), f, 0.05550733f), f, 0.24022242f), f, 0.693147f), f, 1.0f);
    return __uint_as_float(__float_as_uint(near) + (__float_as_uint(shifted) << 23));
}

DEVICE f32 squared_distance(const WindowParams& params, int column, int row) {
    const i32 x = column - params.x.centre, y = row - params.y.centre;
    return x * x + y * y;
}

template <class T>
struct Centred : WindowOperation<T> {
    using Tap = f32;
    static constexpr bool CENTRED = true;
    static constexpr int ROWS = 4, TILE = TILE_ROWS;

    struct Sums {
        f32 centre, first, second;
    };

    static DEVICE Sums start(const WindowParams&, f32 centre) { return {centre, 0, 0}; }
};

// A bilateral filter takes every `mode`th pixel. A weight is 2 to the power of `values[0]` times the
// squared difference plus `values[1]` times the squared distance.
DEVICE bool is_sampled(const WindowParams& params, int column, int row) { return column % params.settings.mode == 0 && row % params.settings.mode == 0; }

template <class T>
struct BilateralSum : Centred<T> {
    using Sums = typename Centred<T>::Sums;

    static DEVICE f32 tap(const WindowParams& params, int column, int row) {
        return is_sampled(params, column, row) ? params.settings.values[1] * squared_distance(params, column, row) : 1;
    }

    static DEVICE bool counts(f32 power) { return power <= 0; }

    static DEVICE void add(const WindowParams& params, Sums& sums, f32 value, f32 power) {
        const f32 difference = value - sums.centre, weight = decay(fmaf(difference * difference, params.settings.values[0], power));
        sums.first = fmaf(weight, difference, sums.first);
        sums.second += weight;
    }

    static DEVICE auto finish(const WindowParams&, const Many<Sums, PACK<T>>& sums, i32) {
        return pack<T>(many<PACK<T>>([&](int i) { return sums[i].centre + sums[i].first / sums[i].second; }));
    }
};

// Bytes look their weights up, each lane in a bank of its own. A pixel is kept as its offset in that
// table, whose bits are also a subnormal float. The taps are scaled up to match, which is exact.
template <>
struct BilateralSum<u8> : Centred<u8> {
    static constexpr f32 FLOOR = -40;

    static DEVICE f32* weights() {
        __shared__ f32 table[256 * WARP];
        return table;
    }

    static DEVICE void fill_weights(const WindowParams& params) {
        for (int difference = threadIdx.x; difference < 256; difference += TILE_THREADS) {
            const f32 weight = decay(f32(difference * difference) * params.settings.values[0], FLOOR);
            for (int i = 0; i < WARP; ++i) weights()[difference * WARP + (i + threadIdx.x) % WARP] = weight;
        }
    }

    static DEVICE f32 tap(const WindowParams& params, int column, int row) {
        return is_sampled(params, column, row) ? 0x1p100f * decay(params.settings.values[1] * squared_distance(params, column, row), FLOOR) : 0;
    }

    static DEVICE auto expand(const WindowParams&, u32 word) {
        return many<4>([&](int i) { return __uint_as_float(integer_at<u8>(word, i) * WARP * sizeof(f32)); });
    }

    static DEVICE void add(const WindowParams&, Sums& sums, f32 value, f32 tap) {
        const u32 offset = __usad(__float_as_uint(value), __float_as_uint(sums.centre), lane_id() * sizeof(f32));
        const f32 weight = tap * *reinterpret_cast<const f32*>(reinterpret_cast<const u8*>(weights()) + offset);
        sums.first = fmaf(weight, value, sums.first);
        sums.second += weight;
    }

    // The small addend keeps rounding from truncating a flat image to the level below.
    static DEVICE auto finish(const WindowParams&, const Many<Sums, 4>& sums, i32) {
        return pack<u8>(many<4>([&](int i) { return sums[i].first * 0x1p42f / (sums[i].second * 0x1p-100f) + 0x1p-10f; }));
    }
};

template <class T>
struct Bilateral {
    static DEVICE void run(const WindowParams& params) {
        if constexpr (std::is_same_v<T, u8>) BilateralSum<u8>::fill_weights(params);
        WindowLoop<BilateralSum<T>>::run(params);
    }
};

// `values` holds each channel's noise variance, and `scale` is one over the window's area.
template <class T>
struct WienerSum : Centred<T> {
    using Sums = typename Centred<T>::Sums;

    static DEVICE f32 tap(const WindowParams&, int, int) { return 1; }
    static DEVICE bool counts(f32) { return true; }

    static DEVICE void add(const WindowParams&, Sums& sums, f32 value, f32) {
        const f32 difference = value - sums.centre;
        sums.first += difference;
        sums.second = fmaf(difference, difference, sums.second);
    }

    static DEVICE auto finish(const WindowParams& params, const Many<Sums, PACK<T>>& sums, i32 x) {
        const f32 scale = params.settings.scale;
        return pack<T>(many<PACK<T>>([&](int i) {
            const f32 noise = params.settings.values[channel_of(params, max(x + i, 0))];
            const f32 mean = sums[i].first * scale, variance = fmaxf(sums[i].second * scale - mean * mean, 0);
            return noise == 0 ? variance : fmaf(mean, noise / fmaxf(variance, noise), sums[i].centre);
        }));
    }
};

template <class T>
using Wiener = WindowLoop<WienerSum<T>>;

// A tap is 2 to the power of `values[0]` times the squared distance, and `scale` is one over their sum.
// `values[1]` is the amount and `values[2]` the threshold.
template <class T>
struct UnsharpSum : Centred<T> {
    using Sums = typename Centred<T>::Sums;

    static DEVICE f32 tap(const WindowParams& params, int column, int row) { return decay(params.settings.values[0] * squared_distance(params, column, row)); }
    static DEVICE void add(const WindowParams&, Sums& sums, f32 value, f32 tap) { sums.first = fmaf(tap, sums.centre - value, sums.first); }

    static DEVICE auto finish(const WindowParams& params, const Many<Sums, PACK<T>>& sums, i32) {
        const f32 scale = params.settings.scale;
        return pack<T>(many<PACK<T>>([&](int i) {
            const f32 detail = sums[i].first * scale;
            return fabsf(detail) >= params.settings.values[2] ? fmaf(params.settings.values[1], detail, sums[i].centre) : sums[i].centre;
        }));
    }
};

template <class T>
using Unsharp = WindowLoop<UnsharpSum<T>>;
