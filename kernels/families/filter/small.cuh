// The strip loop's operations. Each takes the same steps as the tiled kernel that serves larger windows.
#pragma once

#include "scale.cuh"
#include "linear.cuh"
#include <loops/window/strip.cuh>

// An operation of the window loop, whose units are scalars.
template <class Op, int WIDTH, int HEIGHT>
struct Stencil {
    using Tap = typename Op::Tap;
    const WindowParams& params;
    Many<Tap, WIDTH * HEIGHT> taps;

    // Each lane fetches one tap. Those beyond the window are zero.
    static DEVICE Tap fetch(const WindowParams& params) {
        const int column = lane_id() / HEIGHT - (WIDTH - params.x.window), row = lane_id() % HEIGHT;
        return is_inside(column, params.x.window) && row < params.y.window ? tap_at<Tap>(params, column, row) : 0;
    }

    DEVICE Stencil(const WindowParams& params, Tap own) : params(params), taps(many<WIDTH * HEIGHT>([&](int i) { return __shfl_sync(ALL_LANES, own, i); })) {}

    DEVICE auto expand(u32 word, int i) const { return Op::expand(params, word)[i]; }
    DEVICE auto terms(const auto& lines) const { return lines; }
    DEVICE auto start() const { return Op::start(params, 0); }
    DEVICE auto finish(const auto& sums, i32 x) const { return Op::finish(params, sums, x); }

    template <class Sum, int N>
    DEVICE void add(Many<Sum, N>& sums, const auto& lines, int column) const {
#pragma unroll
        for (int row = 0; row < HEIGHT; ++row) {
            const Tap tap = taps[column * HEIGHT + row];
            if (!std::is_integral_v<Tap> && !Op::counts(tap)) continue;
#pragma unroll
            for (int i = 0; i < N; ++i) Op::add(params, sums[i], lines[row][i], tap);
        }
    }
};

template <class S, class D, int WIDTH, int HEIGHT>
struct SmallConvolve {
    static DEVICE void run(const WindowParams& params) {
        using Sum = Stencil<FloatSum<S, D>, WIDTH, HEIGHT>;
        const Strip<S, D, WIDTH, HEIGHT> strip(params);
        const f32 tap = Sum::fetch(params);
        const auto source = strip.load();
        strip.filter(source, Sum(params, tap));
    }
};

template <class S, class D, int WIDTH, int HEIGHT>
struct SmallConvolveExact {
    static DEVICE void run(const WindowParams& params) {
        using Narrow = Stencil<NarrowSum<S, D>, WIDTH, HEIGHT>;
        const Strip<S, D, WIDTH, HEIGHT> strip(params);
        const i32 tap = Narrow::fetch(params);
        const auto source = strip.load();
        if (NarrowSum<S, D>::holds(params, add_magnitude(0, tap))) strip.filter(source, Narrow(params, divisor_sign(params) * tap));
        else strip.filter(source, Stencil<WideSum<S, D>, WIDTH, HEIGHT>(params, tap));
    }
};

// Column sums, and then their sum along the row. `mode` is a `SHORT_` constant, and a float result is multiplied by `scale`.
template <class S, class D, int WIDTH, int HEIGHT>
struct SmallSeparable {
    const WindowParams& params;
    Many<f32, WIDTH> across;
    Many<f32, HEIGHT> down;

    static DEVICE void run(const WindowParams& params) {
        const Strip<S, D, WIDTH, HEIGHT> strip(params);
        const int axis = lane_id() >= WIDTH, count = axis ? params.y.window : params.x.window, index = lane_id() - WIDTH + (axis ? 0 : count);
        const f32 own = is_inside(index, count) ? tap_at<f32>(params.taps[axis], index, count) : 0;
        const auto source = strip.load();
        const auto tap = [&](int lane) { return __shfl_sync(ALL_LANES, own, lane); };
        strip.filter(source, SmallSeparable{params, many<WIDTH>(tap), many<HEIGHT>([&](int row) { return tap(WIDTH + row); })});
    }

    DEVICE f32 expand(u32 word, int i) const { return real_at<S>(word, i); }
    DEVICE f32 start() const { return params.settings.bias; }

    template <int N>
    DEVICE Many<f32, N> terms(const Many<Many<f32, N>, HEIGHT>& lines) const {
        Many<f32, N> columns{};
#pragma unroll
        for (int row = 0; row < HEIGHT; ++row) {
            // A tap of zero does no harm to an integer.
            if (std::is_integral_v<S> || row < params.y.window) columns = many<N>([&](int i) { return fmaf(lines[row][i], down[row], columns[i]); });
        }
        return columns;
    }

    template <int N>
    DEVICE void add(Many<f32, N>& sums, const Many<f32, N>& columns, int column) const {
        if (column + 1 == WIDTH || column >= WIDTH - params.x.window) sums = many<N>([&](int i) { return fmaf(columns[i], across[column], sums[i]); });
    }

    DEVICE auto finish(const Many<f32, PACK<S>>& sums, i32) const {
        const WindowSettings& settings = params.settings;
        if constexpr (std::is_floating_point_v<D>) {
            const f32 scale = settings.scale;
            return many<PACK<S>>([&](int i) { return sums[i] * scale; });
        } else {
            // Adding a large number and taking it away rounds, so that no mode needs a branch.
            const f32 scale = settings.mode == SHORT_MEAN ? settings.reciprocal_above : 1, rounder = settings.mode == SHORT_ROUNDED ? 0x1.8p23f : 0;
            return pack<D>(many<PACK<S>>([&](int i) { return fmaf(sums[i], scale, rounder) - rounder; }));
        }
    }
};

// Compares each byte with the mean of the square around it, in one pass. `bias` is added to the square's sum, and
// `mode` has the result for a pixel that is not above, and then for one that is.
template <int SIDE>
struct SmallThreshold {
    const WindowParams& params;

    static DEVICE void run(const WindowParams& params) {
        const Strip<u8, u8, SIDE, SIDE> strip(params);
        strip.filter(strip.load(), SmallThreshold{params});
    }

    DEVICE i32 expand(u32 word, int i) const { return integer_at<u8>(word, i); }
    DEVICE auto terms(const auto& lines) const { return lines; }
    DEVICE i32 start() const { return params.settings.bias; }

    template <int N>
    DEVICE void add(Many<i32, N>& sums, const auto& lines, int column) const {
        sums = many<N>([&](int i) {
            i32 total = 0;
#pragma unroll
            for (int row = 0; row < SIDE; ++row) total += lines[row][i];
            return sums[i] + total - (column == SIDE / 2 ? SIDE * SIDE * lines[SIDE / 2][i] : 0);
        });
    }

    DEVICE u32 finish(const Many<i32, 4>& sums, i32) const {
        u32 signs = 0;
#pragma unroll
        for (int i = 0; i < 4; ++i) signs |= u32(sums[i]) >> 31 << 4 * i;
        return __byte_perm(params.settings.mode, 0, signs);
    }
};

// Twin of core's loops/window/subpixel.rs. `values` has the fractions across and down.
template <class T>
struct Subpixel {
    const WindowParams& params;
    using R = Real<T>;
    using Pair = Many<R, 2>;

    static DEVICE void run(const WindowParams& params) {
        const Strip<T, T, 2, 2> strip(params);
        strip.filter(strip.load(), Subpixel{params});
    }

    static DEVICE R between(R a, R b, R fraction) { return fma(a, 1 - fraction, b * fraction); }

    DEVICE R expand(u32 word, int i) const { return real_at<T>(word, i); }
    DEVICE auto terms(const auto& lines) const { return lines; }
    DEVICE Pair start() const { return {}; }

    template <int N>
    DEVICE void add(Many<Pair, N>& sums, const auto& lines, int column) const {
        sums = many<N>([&](int i) {
            return many<2>([&](int row) { return column ? between(sums[i][row], lines[row][i], params.settings.values[0]) : lines[row][i]; });
        });
    }

    DEVICE auto finish(const Many<Pair, PACK<T>>& sums, i32) const {
        return pack<T>(many<PACK<T>>([&](int i) {
            const R value = between(sums[i][0], sums[i][1], params.settings.values[1]);
            if constexpr (sizeof(R) == 8) return value + copysign(0.5, value);
            else return std::is_integral_v<T> ? raised_by_half(value) : value;
        }));
    }
};
