// Compositing by each pixel's own alpha.
#pragma once

#include "blend.cuh"

template <class T, int C>
struct AlphaComp {
    static DEVICE void run(const BlendRule& given, auto& apply) {
        with_rule<T>(given, [&](BlendRule rule) {
            apply([&](Vec<T, C> a, Vec<T, C> b) {
                const Blend<T> blend(rule, a[C - 1], b[C - 1]);
#pragma unroll
                for (int c = 0; c < C - 1; ++c) a[c] = blend.colour(a[c], b[c]);
                a[C - 1] = T(blend.alpha);
                return a;
            });
        });
    }
};
