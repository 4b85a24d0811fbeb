// Each pixel's gradient. Twin of gradient.rs.
#pragma once

#include <base/angle.cuh>
#include <declared/filter/gradient.cuh>
#include "operator.cuh"
#include "rounding.cuh"

using GradientParams = WindowParamsWith<GradientTerms>;

template <class T, int SIDE>
struct Gradient {
    using D = std::conditional_t<sizeof(T) == 1, i16, f32>;
    static constexpr int RUN = Gradients<T, SIDE, GRADIENT_THREADS>::RUN;

    static DEVICE void run(const GradientParams& params) {
        const Gradients<T, SIDE, GRADIENT_THREADS> gradients(params, params.settings.weights);
        const i32 x = gradients.place.x + gradients.column, y = gradients.place.y + gradients.top;
        const auto store = [&](const DevicePlane& plane, auto result) {
            if (!plane.data || x >= params.x.outputs) return;
            const auto results = many<RUN>([&](int r) { return result(gradients.values[r]); });
            auto* const top = reinterpret_cast<decltype(result(float2{}))*>(row_of(plane, y)) + x;
#pragma unroll
            for (int r = 0; r < RUN; ++r)
                if (y + r < params.y.outputs) *rows_below(top, r, plane.step) = results[r];
        };
        store(params.settings.x, [](float2 gradient) { return truncated<D>(gradient.x); });
        store(params.settings.y, [](float2 gradient) { return truncated<D>(gradient.y); });
        store(params.settings.magnitude, [&](float2 gradient) { return truncated<D>(rounded<D>(magnitude(params.settings.norm, gradient), params.settings.rounder)); });
        store(params.settings.angle, [](float2 gradient) { return angle(gradient); });
    }
};
