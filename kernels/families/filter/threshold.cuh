// A threshold that follows the mean around each pixel. Twin of threshold.rs.
#pragma once

#include <loops/window/strip.cuh>
#include <loops/map/map.cuh>
#include <declared/filter/threshold.cuh>

using SmallThresholdParams = WindowParamsWith<SmallThresholdTerms>;

// Compares each byte with the mean of the square around it, in one pass.
template <int SIDE>
struct SmallThreshold {
    const SmallThresholdParams& params;

    static DEVICE void run(const SmallThresholdParams& params) {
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
        return __byte_perm(params.settings.rest | params.settings.above << 8, 0, signs);
    }
};

// The step that ends the threshold of any other window.
template <class T>
struct ChooseByLevel {
    static DEVICE void run(const LevelTerms& terms, auto& apply) {
        apply([&](T x, T level, T above, T rest) { return x + terms.is_raised > level ? above : rest; });
    }
};
