// Comparisons that give a mask.
#pragma once

#include <declared/pointwise/compare.cuh>
#include <loops/map/map.cuh>

#include "packed.cuh"

// 255 where `holds` for every channel.
template <class T, int C>
DEVICE void apply_test(bool skips_alpha, auto& apply, auto holds) {
    apply([&](Vec<T, C> a, Vec<T, C> b) {
        bool all = true;
#pragma unroll
        for (int c = 0; c < C; ++c) all &= holds(a[c], b[c]) | (c == 3 && skips_alpha);
        return u8(all ? 255 : 0);
    });
}

template <class T, int C>
struct Compare {
    static DEVICE void run(const CompareTerms& terms, auto& apply) {
        if constexpr (sizeof(T) * C == 1) {
            if (terms.relation == Relation::Less) apply.packed(packed_less<T>);
            else if (terms.relation == Relation::NotEqual) apply.packed([](u32 a, u32 b) { return __vcmpne4(a, b); });
            else apply.packed([&](u32 a, u32 b) { return terms.relation == Relation::Equal ? __vcmpeq4(a, b) : ~packed_less<T>(b, a); });
        } else if constexpr (sizeof(T) == 1 && C == 4) {
            const u32 counted = terms.skips_alpha ? 0x00ffffff : ~0u;
            const auto unless = [&](auto failures) { apply.of_words([&](u32 a, u32 b) { return u8(failures(a, b) & counted ? 0 : 255); }); };
            if (terms.relation == Relation::Less) unless([](u32 a, u32 b) { return __vsetgeu4(a, b); });
            else if (terms.relation == Relation::LessOrEqual) unless([](u32 a, u32 b) { return __vsetgtu4(a, b); });
            else if (terms.relation == Relation::NotEqual) unless([](u32 a, u32 b) { return __vseteq4(a, b); });
            else unless([](u32 a, u32 b) { return a ^ b; });
        } else if (terms.relation == Relation::Less) {
            apply_test<T, C>(terms.skips_alpha, apply, [](T a, T b) { return a < b; });
        } else if (terms.relation == Relation::LessOrEqual) {
            apply_test<T, C>(terms.skips_alpha, apply, [](T a, T b) { return a <= b; });
        } else if (terms.relation == Relation::NotEqual) {
            apply_test<T, C>(terms.skips_alpha, apply, [](T a, T b) { return a != b; });
        } else {
            apply_test<T, C>(terms.skips_alpha, apply, [](T a, T b) { return a == b; });
        }
    }
};

template <class T, int C>
struct CompareWithin {
    static DEVICE void run(const WithinTerms& terms, auto& apply) {
        apply_test<T, C>(terms.skips_alpha, apply, [&](T a, T b) { return fabsf(a - b) <= terms.tolerance; });
    }
};
