// Linear samples between four pixels. Twin of subpixel.rs.
#pragma once

#include <loops/window/strip.cuh>
#include <base/numeric.cuh>
#include <declared/filter/subpixel.cuh>

using SubpixelParams = WindowParamsWith<CopySubpixelSettings>;

template <class T>
struct Subpixel {
    const SubpixelParams& params;
    using R = Real<T>;
    using Pair = Many<R, 2>;

    static DEVICE void run(const SubpixelParams& params) {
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
            return many<2>([&](int row) { return column ? between(sums[i][row], lines[row][i], params.settings.dx) : lines[row][i]; });
        });
    }

    DEVICE auto finish(const Many<Pair, PACK<T>>& sums, i32) const {
        return pack<T>(many<PACK<T>>([&](int i) {
            const R value = between(sums[i][0], sums[i][1], params.settings.dy);
            if constexpr (sizeof(R) == 8) return value + copysign(0.5, value);
            else return std::is_integral_v<T> ? raised_by_half(value) : value;
        }));
    }
};
