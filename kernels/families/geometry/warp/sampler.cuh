// Interpolates one pixel from either kind of source.
#pragma once

#include <loops/sample/weights.cuh>

#include "integers.cuh"
#include "positions.cuh"
#include "sources.cuh"

template <class T, int C>
struct Sampler {
    using S = Samples<T>;
    using Real = typename S::Real;
    using Pixel = typename Pixels<T, C>::Pixel;
    // Three or four bytes are kept in a word.
    static constexpr bool PACKED = sizeof(T) == 1 && C > 2;
    using Value = std::conditional_t<PACKED, u32, Pixel>;

    // The pixel at the floor of the position plus `lift`.
    static DEVICE Value nearest(const auto& source, const Position& at, f32 lift) {
        const auto row = source.template row<1>(source.split(0, at.x + lift).index, source.split(1, at.y + lift).index, 0);
        if constexpr (PACKED && requires { row.words; }) {
            return row.words[0];
        } else if constexpr (PACKED && C == 3) {
            return row.scalar(0, 0) | row.scalar(0, 1) << 8 | row.scalar(0, 2) << 16;
        } else if constexpr (requires { row.words; }) {
            return {row.scalar(0, 0), row.scalar(0, 1), row.scalar(0, 2)};
        } else {
            return bit_cast<Value>(row.pixels[0]);
        }
    }

    static DEVICE Value linear(const auto& source, const Position& at) {
        return filtered<2>(source, at, [&](f32 x, f32 y, Weights<2>& weights) {
            if constexpr (sizeof(T) == 8) x += at.rest_x, y += at.rest_y;
            weights = {{1 - x, x}, {1 - y, y}};
        });
    }

    static DEVICE Value cubic(const auto& source, const Position& at, Interpolation filter) {
        return filtered<4>(source, at, [&](f32 x, f32 y, Weights<4>& weights) {
            if (filter == Interpolation::Cubic) {
#pragma unroll
                for (int k = 0; k < 4; ++k) weights.across[k] = lagrange(x, k), weights.down[k] = lagrange(y, k);
            } else {
#pragma unroll
                for (int k = 0; k < 4; ++k) weights.across[k] = two_parameter_cubic(filter, x, k), weights.down[k] = two_parameter_cubic(filter, y, k);
            }
        });
    }

    static DEVICE Value windowed_sinc(const auto& source, const Position& at) {
        const auto weigh = [](f32 t, f32(&weights)[6]) {
            f32 total = 0;
#pragma unroll
            for (int k = 0; k < 6; ++k) total += weights[k] = lanczos(f32(k - 2) - t);
            const f32 norm = Reciprocal(total).times(1);
#pragma unroll
            for (f32& weight : weights) weight *= norm;
        };
        return filtered<6>(source, at, [&](f32 x, f32 y, Weights<6>& weights) { weigh(x, weights.across), weigh(y, weights.down); });
    }

private:
    // `weigh(x, y, weights)` fills the weights for the position's fractions.
    template <int TAPS, class Source>
    static DEVICE Value filtered(const Source& source, const Position& at, auto weigh) {
        const Split x = source.split(0, at.x), y = source.split(1, at.y);
        Weights<TAPS> weights;
        weigh(x.fraction, y.fraction, weights);
        const auto row = [&](int j) { return source.template row<TAPS>(x.index, y.index, j); };
        constexpr int TOGETHER = TAPS == 2 || (TAPS == 4 && !Source::IS_BORDERED && (sizeof(Real) == 4 || (Source::IS_INNER && sizeof(Pixel) <= 16))) || (Source::IS_INNER && sizeof(Pixel) <= 4) ? TAPS : 1;
        // A position of at least 1 has a fraction whose complement is exact.
        constexpr bool IS_WHOLE = TAPS == 2 && Source::IS_INNER && sizeof(T) < 8;
        if constexpr (std::is_same_v<T, i32> && !HAS_FAST_F64) {
            Pixel pixel;
            if constexpr (IS_WHOLE) {
                if (blend_integers(x.fraction, y.fraction, row, pixel.channels)) return pixel;
            } else {
                if (sum_integers<TOGETHER>(weights, row, pixel.channels)) return pixel;
            }
            return sum<1, IS_WHOLE>(weights, row);
        } else {
            return sum<TOGETHER, IS_WHOLE>(weights, row);
        }
    }

    // Sums along each row, then down. With IS_WHOLE, each axis's weights add up to exactly one.
    template <int TOGETHER, bool IS_WHOLE, int TAPS>
    static DEVICE Value sum(const Weights<TAPS>& weights, auto row) {
        Real totals[C];
#pragma unroll
        for (Real& total : totals) total = S::NOTHING;
        Real across[TAPS];
#pragma unroll
        for (int i = 0; i < TAPS; ++i) across[i] = S::first_weight(weights.across[i]);
        // The same value, a step sooner.
        if (TAPS == 2 && S::SUBNORMAL) across[0] = S::first_weight(1) - across[1];
        each_row<TOGETHER>(weights.down, [&](int j, f32 down) {
            const auto taps = row(j);
#pragma unroll
            for (int c = 0; c < C; ++c) {
                Real sum = S::NOTHING;
#pragma unroll
                for (int i = 0; i < TAPS; ++i) sum = fma(across[i], taps.real(i, c), sum);
                totals[c] = fma(Real(down), sum, totals[c]);
            }
        });
        // Weights in f32 add up to one only to 24 bits, which wider sums would show.
        if constexpr (sizeof(Real) == 8 && !IS_WHOLE) {
            Real across_total = 0, down_total = 0;
#pragma unroll
            for (int i = 0; i < TAPS; ++i) across_total += across[i], down_total += weights.down[i];
            if (const Real weight = across_total * down_total; weight != 1) {
                const Real norm = 1 / weight;
#pragma unroll
                for (Real& total : totals) total *= norm;
            }
        }
        return finish(totals);
    }

    static DEVICE Value finish(const Real (&totals)[C]) {
        if constexpr (PACKED) {
            const auto whole = [&](int c) { return __float2int_rz(S::raised(totals[min(c, C - 1)])); };
            return oxpp::detail::cvt_pack<u8>(whole(0), whole(1), oxpp::detail::cvt_pack<u8>(whole(2), whole(3)));
        } else {
            Pixel pixel;
#pragma unroll
            for (int c = 0; c < C; ++c) pixel.channels[c] = S::finish(totals[c]);
            return pixel;
        }
    }
};
