// Small convolutions in the strip loop. Each gives the same results as the tiled kernel that serves larger windows.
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
        if (params.taps[0].table) await_previous_kernel();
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

// Integers under taps of a byte each, which the host has packed: see `packed_taps.rs`. A scalar's rows are gathered
// into words, so that one dot product takes several terms of a column.
template <class S, class D, int SIDE>
struct PackedConvolve {
    // Words that hold a column's terms. The last row keeps the source's word if it has none to share one with.
    static constexpr int WORDS = (SIDE + PACK<S> - 1) / PACK<S>;
    static constexpr bool LAST_ALONE = SIDE % PACK<S> == 1;
    const ConvolveParams& params;

    static DEVICE void run(const ConvolveParams& params) {
        const Strip<S, D, SIDE, SIDE> strip(params);
        strip.filter(strip.load(), PackedConvolve{params});
    }

    DEVICE u32 expand(u32 word, int) const { return word; }
    DEVICE i32 start() const { return NarrowSum<S, D>::start(params, 0); }
    DEVICE auto finish(const auto& sums, i32 x) const { return NarrowSum<S, D>::finish(params, sums, x); }

    template <int N>
    DEVICE auto terms(const Many<Many<u32, N>, SIDE>& lines) const {
        return many<N>([&](int i) {
            return many<WORDS>([&](int w) {
                const auto row = [&](int j) { return lines[min(w * PACK<S> + j, SIDE - 1)][i]; };
                const auto pairs = [&](int j) { return __byte_perm(row(j), row(j + 1), i & 2 ? 0x7362 : 0x5140); };
                if (LAST_ALONE && w == WORDS - 1) return row(0);
                if (sizeof(S) == 2) return __byte_perm(row(0), row(1), i & 1 ? 0x7632 : 0x5410);
                if (SIDE == 3) return __byte_perm(pairs(0), row(2), (i & 1 ? 0x32 : 0x10) + ((4 + i % 4) << 8));
                return __byte_perm(pairs(0), pairs(2), i & 1 ? 0x7632 : 0x5410);
            });
        });
    }

    template <int N>
    DEVICE void add(Many<i32, N>& sums, const Many<Many<u32, WORDS>, N>& terms, int column) const {
        const u32* taps = params.taps[0].values + column * PACKED_COLUMN_WORDS;
#pragma unroll
        for (int k = 0; k < N * WORDS; ++k) {
            const int i = k / WORDS, w = k % WORDS;
            if (LAST_ALONE && w == WORDS - 1) add_dot(sums[i], terms[i][w], taps[1 + i % PACK<S>], false);
            else add_dot(sums[i], terms[i][w], taps[0], w == 1);
        }
    }

    // Two wider scalars take the low taps or the `high` ones.
    static DEVICE void add_dot(i32& sum, u32 scalars, i32 taps, bool high) {
        if (std::is_same_v<S, i8>) sum = __dp4a(i32(scalars), taps, sum);
        else if (std::is_same_v<S, i16>) sum = high ? __dp2a_hi(i32(scalars), taps, sum) : __dp2a_lo(i32(scalars), taps, sum);
        else if (std::is_same_v<S, u8>) asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(scalars), "r"(taps));
        else if (high) asm("dp2a.hi.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(scalars), "r"(taps));
        else asm("dp2a.lo.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(scalars), "r"(taps));
    }
};
