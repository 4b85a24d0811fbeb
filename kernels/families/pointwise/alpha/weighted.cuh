// The mean of two images, by a weight for each pixel of each.
#pragma once

#include <base/numeric.cuh>
#include <declared/pointwise/alpha.cuh>
#include <loops/map/map.cuh>

template <class T, int C>
struct BlendLinear {
    static DEVICE void run(const BlendLinearSettings& settings, auto& apply) {
        const f32 bias = settings.truncates ? 0 : 0.5f;
        apply([&](Vec<T, C> a, Vec<T, C> b, f32 a_weight, f32 b_weight) {
            const f32 inverse = 1 / (a_weight + b_weight + settings.epsilon), a_share = a_weight * inverse, b_share = b_weight * inverse;
#pragma unroll
            for (int c = 0; c < C; ++c) {
                const f32 mean = to_f32(a[c]) * a_share + to_f32(b[c]) * b_share;
                if constexpr (is_integer<T>) a[c] = truncate<T>(mean + bias);
                else a[c] = mean;
            }
            return a;
        });
    }
};
