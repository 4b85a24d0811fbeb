// Small convolutions in the strip loop. Each takes the same steps as the tiled kernel that serves larger windows.
#pragma once

#include <loops/window/strip.cuh>
#include "windows.cuh"

// An operation of the window loop, whose units are scalars.
template <class Op, int WIDTH, int HEIGHT>
struct Stencil {
    using Tap = typename Op::Tap;
    const ConvolveParams& params;
    Many<Tap, WIDTH * HEIGHT> taps;

    // Each lane fetches one tap. Those beyond the window are zero.
    static DEVICE Tap fetch(const ConvolveParams& params) {
        const int column = lane_id() / HEIGHT - (WIDTH - params.x.window), row = lane_id() % HEIGHT;
        return is_inside(column, params.x.window) && row < params.y.window ? tap_at<Tap>(params, column, row) : 0;
    }

    DEVICE Stencil(const ConvolveParams& params, Tap own) : params(params), taps(many<WIDTH * HEIGHT>([&](int i) { return __shfl_sync(ALL_LANES, own, i); })) {}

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
    static DEVICE void run(const ConvolveParams& params) {
        using Sum = Stencil<FloatSum<S, D>, WIDTH, HEIGHT>;
        const Strip<S, D, WIDTH, HEIGHT> strip(params);
        const f32 tap = Sum::fetch(params);
        const auto source = strip.load();
        strip.filter(source, Sum(params, tap));
    }
};

template <class S, class D, int WIDTH, int HEIGHT>
struct SmallConvolveExact {
    static DEVICE void run(const ConvolveParams& params) {
        using Narrow = Stencil<NarrowSum<S, D>, WIDTH, HEIGHT>;
        const Strip<S, D, WIDTH, HEIGHT> strip(params);
        const i32 tap = Narrow::fetch(params);
        const auto source = strip.load();
        if (NarrowSum<S, D>::holds(params, add_magnitude(0, tap))) strip.filter(source, Narrow(params, divisor_sign(params) * tap));
        else strip.filter(source, Stencil<WideSum<S, D>, WIDTH, HEIGHT>(params, tap));
    }
};
