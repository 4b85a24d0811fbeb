// Convolutions in the window loop. Twin of core's loops/window/linear.rs.
#pragma once

#include "window.cuh"

// Float taps. The sum is multiplied by `scale`.
template <class S, class D>
struct FloatSum : WindowOperation<S, D> {
    using Tap = Real<S>;

    static DEVICE Tap tap(const WindowParams& params, int column, int row) { return tap_at<Tap>(params, column, row); }
    static DEVICE Tap start(const WindowParams&, Tap) { return 0; }
    static DEVICE void add(const WindowParams&, Tap& sum, Tap value, Tap tap) { sum = fma(value, tap, sum); }

    static DEVICE auto finish(const WindowParams& params, const Many<Tap, PACK<S>>& sums, i32) {
        const Tap scale = params.settings.scale;
        return pack<D>(many<PACK<S>>([&](int i) { return sums[i] * scale; }));
    }
};

template <class S, class D>
using Convolve = WindowLoop<FloatSum<S, D>>;

// Integer taps whose sums fit in 31 bits, or in 23 for bytes. The bits of a byte are also those of a
// subnormal float, and so are those of such a sum, so bytes go through the float units, which are
// twice as fast, with no conversion either way.
template <class S, class D>
struct NarrowSum : WindowOperation<S, D> {
    static constexpr bool AS_FLOATS = std::is_same_v<S, u8>;
    // It keeps a float's sign clear.
    static constexpr i32 OFFSET = AS_FLOATS ? 1 << 23 : 0;
    static constexpr i64 LIMIT = AS_FLOATS ? OFFSET - 1 : highest<i32>;
    using Tap = std::conditional_t<AS_FLOATS, f32, i32>;

    static DEVICE i32 sign(const WindowParams& params) { return __double2hiint(params.settings.reciprocal) < 0 ? -1 : 1; }
    static DEVICE Tap tap(const WindowParams& params, int column, int row) { return sign(params) * tap_at<i32>(params, column, row); }
    static DEVICE Tap start(const WindowParams& params, Tap) { return bit_cast<Tap>(OFFSET + sign(params) * params.settings.bias); }

    static DEVICE auto expand(const WindowParams&, u32 word) {
        return many<PACK<S>>([&](int i) { return bit_cast<Tap>(integer_at<S>(word, i)); });
    }

    static DEVICE void add(const WindowParams&, Tap& sum, Tap value, Tap tap) {
        if constexpr (AS_FLOATS) sum = fmaf(value, tap, sum);
        else sum += value * tap;
    }

    static DEVICE auto finish(const WindowParams& params, const Many<Tap, PACK<S>>& sums, i32) {
        const auto exact = many<PACK<S>>([&](int i) { return bit_cast<i32>(sums[i]) - OFFSET; });
        if (std::is_signed_v<D> && params.settings.divisor.value == 1) return pack<D>(exact);
        return pack<D>(many<PACK<S>>([&](int i) { return divided<std::is_signed_v<D>>(exact[i], params.settings.divisor); }));
    }
};

// Any integer taps.
template <class S, class D>
struct WideSum : WindowOperation<S, D> {
    using Tap = i32;
    static constexpr int ROWS = 2;

    static DEVICE i32 tap(const WindowParams& params, int column, int row) { return tap_at<i32>(params, column, row); }
    static DEVICE i64 start(const WindowParams& params, i32) { return params.settings.bias; }
    static DEVICE void add(const WindowParams&, i64& sum, i32 value, i32 tap) { sum += i64(value) * tap; }

    static DEVICE auto expand(const WindowParams&, u32 word) {
        return many<PACK<S>>([&](int i) { return integer_at<S>(word, i); });
    }

    static DEVICE auto finish(const WindowParams& params, const Many<i64, PACK<S>>& sums, i32) {
        return pack<D>(many<PACK<S>>([&](int i) { return __double2int_rz(f64(sums[i]) * params.settings.reciprocal); }));
    }
};

// Only the GPU can see the taps, so each warp works out how wide the sums must be.
template <class S, class D>
struct ConvolveExact {
    static DEVICE void run(const WindowParams& params) {
        constexpr u32 PLENTY = 1 << 25;
        await_previous_kernel();
        const int count = params.x.window * params.y.window;
        u32 total = 0;
#pragma unroll 1
        for (int i = lane_id(); i < count; i += WARP) total = min(total + u32(abs(i64(tap_at<i32>(params.taps[0], i, count)))), PLENTY);
#pragma unroll
        for (int distance = 1; distance < WARP; distance *= 2) total += __shfl_xor_sync(ALL_LANES, total, distance);
        if ((i64(total) << 8 * sizeof(S)) + abs(params.settings.bias) <= NarrowSum<S, D>::LIMIT) WindowLoop<NarrowSum<S, D>>::filter(params);
        else WindowLoop<WideSum<S, D>>::filter(params);
    }
};
