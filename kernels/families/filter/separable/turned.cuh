// The separable loop's sums for narrow integers, in the turning loop.
#pragma once

#include <loops/window/turned.cuh>
#include <declared/filter/separable.cuh>

template <class T>
struct WeightedLines {
    using Params = WindowParamsWith<SeparableTerms>;
    using Source = T;
    using Cell = f32;
    using Sums = Many<f32, 4>;
    static constexpr int RUN = TURNED_SEPARABLE_RUN, MOST_TAPS = (TURNED_REACH / RUN + 1) * RUN;

    static DEVICE f32* taps(int axis) {
        __shared__ __align__(16) f32 table[2][MOST_TAPS];
        return table[axis];
    }

    static DEVICE bool is_wanted(const Params&) { return true; }

    static DEVICE void prepare(const Params& params) {
        if (const int i = threadIdx.x; i < params.x.window) taps(0)[i] = tap_at<f32>(params.taps[0], i, params.x.window);
        if (const int i = blockDim.x - 1 - threadIdx.x; i < params.y.window) taps(1)[i] = tap_at<f32>(params.taps[1], i, params.y.window);
    }

    static DEVICE auto down(const Params& params, auto line) {
        return bit_cast<Many<Four<f32>, RUN>>(weigh(line, taps(1), params.y.window, [](Four<T> four) {
            return many<4>([&](int i) { return real_at<T>(four.words[i / PACK<T>], i % PACK<T>); });
        }));
    }

    static DEVICE auto across(const Params& params, auto line) {
        const auto sums = weigh(line, taps(0), params.x.window, [](Four<f32> four) { return bit_cast<Sums>(four); });
        const auto rounded = [&](int r) { return pack<T>(many<4>([&](int i) { return __float2int_rn(sums[r][i]); })); };
        return bit_cast<Many<Four<T>, RUN>>(params.settings.truncates ? many<RUN>([&](int r) { return pack<T>(sums[r]); }) : many<RUN>(rounded));
    }

    static DEVICE Many<Sums, RUN> weigh(auto line, const f32* taps, int count, auto expand) {
        // Term j is at j % RUN.
        Many<Sums, RUN> sums{}, window = many<RUN>([&](int j) { return j < RUN - 1 ? expand(line[j]) : Sums{}; });
#pragma unroll 1
        for (;; count -= RUN, taps += RUN, line.skip_fours(RUN / 4)) {
            const auto loaded = many<RUN / 4>([&](int i) { return reinterpret_cast<const Four<f32>*>(taps)[i]; });
#pragma unroll
            for (int k = 0; k < RUN; ++k) {
                const f32 tap = __uint_as_float(loaded[k / 4].words[k % 4]);
                window[(RUN - 1 + k) % RUN] = expand(line[RUN - 1 + k]);
#pragma unroll
                for (int r = 0; r < RUN; ++r) sums[r] = many<4>([&](int i) { return fmaf(window[(r + k) % RUN][i], tap, sums[r][i]); });
                if (k + 1 == count) return sums;
            }
        }
    }
};

template <class T>
using TurnedSeparable = TurningLoop<WeightedLines<T>>;
