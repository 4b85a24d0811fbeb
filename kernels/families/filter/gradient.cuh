// Each pixel's gradient. Twin of gradient.rs.
#pragma once

#include <declared/filter/gradient.cuh>
#include "operator.cuh"
#include "rounding.cuh"

using GradientParams = WindowParamsWith<GradientTerms>;

// atan2, within 3e-7.
DEVICE f32 angle(float2 gradient) {
    const f32 x = fabsf(gradient.x), y = fabsf(gradient.y), larger = y > x ? y : x;
    const f32 t = larger == 0 ? 0 : (y > x ? x : y) / larger, s = t * t;
    f32 sum = 0.0028662257f;
    for (const f32 term : {-0.016165737f, 0.042909615f, -0.07528964f, 0.10656264f, -0.142089f, 0.19993551f, -0.33333147f, 1.0f}) sum = fmaf(sum, s, term);
    const f32 octant = y > x ? 1.5707964f - sum * t : sum * t, half = gradient.x < 0 ? 3.1415927f - octant : octant;
    return gradient.y < 0 ? -half : half;
}

template <class T, int SIDE>
struct Gradient {
    using D = std::conditional_t<sizeof(T) == 1, i16, f32>;

    static DEVICE void run(const GradientParams& params) {
        const Gradients<T, SIDE> gradients(params, params.settings.weights);
        const i32 x = gradients.place.x + gradients.column, y = gradients.place.y + gradients.top;
        const auto store = [&](const DevicePlane& plane, auto result) {
            if (!plane.data || x >= params.x.outputs) return;
#pragma unroll
            for (int r = 0; r < gradients.RUN; ++r)
                if (y + r < params.y.outputs) reinterpret_cast<decltype(result(float2{}))*>(row_of(plane, y + r))[x] = result(gradients.values[r]);
        };
        store(params.settings.x, [](float2 gradient) { return truncated<D>(gradient.x); });
        store(params.settings.y, [](float2 gradient) { return truncated<D>(gradient.y); });
        store(params.settings.magnitude, [&](float2 gradient) { return truncated<D>(rounded<D>(magnitude(params.settings.norm, gradient), params.settings.rounder)); });
        store(params.settings.angle, [](float2 gradient) { return angle(gradient); });
    }
};
