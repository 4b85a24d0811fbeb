// Twin of core's ops/threshold.rs and ops/compare.rs.
#pragma once

#include <loops/map/map.cuh>
#include "packed.cuh"

// `mode` is nonzero to replace what is above the threshold, and zero for what is below.
template <class T>
struct Threshold {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        if constexpr (is_packable<T>) {
            if (args.mode) apply.packed([](u32 x, u32 level, u32 value) { return packed_select(packed_less<T>(level, x), value, x); });
            else apply.packed([](u32 x, u32 level, u32 value) { return packed_select(packed_less<T>(x, level), value, x); });
        } else {
            apply([&](T x, T level, T value) { return (args.mode ? x > level : x < level) ? value : x; });
        }
    }
};

template <class T>
struct ThresholdBoth {
    static DEVICE void run(const MapArgs&, auto& apply) {
        if constexpr (is_packable<T>) {
            apply.packed([](u32 x, u32 low, u32 below, u32 high, u32 above) {
                return packed_select(packed_less<T>(x, low), below, packed_select(packed_less<T>(high, x), above, x));
            });
        } else {
            apply([](T x, T low, T below, T high, T above) { return x < low ? below : x > high ? above : x; });
        }
    }
};

// 255 where `holds` for every channel. `elements[0]` is nonzero if alpha does not count.
template <class T, int C>
DEVICE void apply_test(const MapArgs& args, auto& apply, auto holds) {
    apply([&](Vec<T, C> a, Vec<T, C> b) {
        bool all = true;
#pragma unroll
        for (int c = 0; c < C; ++c) all &= holds(a[c], b[c]) | (c == 3 && args.elements[0]);
        return u8(all ? 255 : 0);
    });
}

template <class T, int C>
struct Compare {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        if constexpr (sizeof(T) * C == 1) {
            if (args.mode == COMPARE_LESS) apply.packed(packed_less<T>);
            else apply.packed([&](u32 a, u32 b) { return args.mode == COMPARE_EQUAL ? __vcmpeq4(a, b) : ~packed_less<T>(b, a); });
        } else if constexpr (sizeof(T) == 1 && C == 4) {
            const u32 counted = args.elements[0] ? 0x00ffffff : ~0u;
            const auto unless = [&](auto failures) { apply.of_words([&](u32 a, u32 b) { return u8(failures(a, b) & counted ? 0 : 255); }); };
            if (args.mode == COMPARE_LESS) unless([](u32 a, u32 b) { return __vsetgeu4(a, b); });
            else if (args.mode == COMPARE_LESS_OR_EQUAL) unless([](u32 a, u32 b) { return __vsetgtu4(a, b); });
            else unless([](u32 a, u32 b) { return a ^ b; });
        } else if (args.mode == COMPARE_LESS) {
            apply_test<T, C>(args, apply, [](T a, T b) { return a < b; });
        } else if (args.mode == COMPARE_LESS_OR_EQUAL) {
            apply_test<T, C>(args, apply, [](T a, T b) { return a <= b; });
        } else {
            apply_test<T, C>(args, apply, [](T a, T b) { return a == b; });
        }
    }
};

template <class T, int C>
struct CompareWithin {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        apply_test<T, C>(args, apply, [&](T a, T b) { return fabsf(a - b) <= args.factor; });
    }
};
