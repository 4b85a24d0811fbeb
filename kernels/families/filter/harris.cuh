// Harris's corner response. Twin of harris.rs.
#pragma once

#include <declared/filter/harris.cuh>
#include "operator.cuh"

using HarrisParams = WindowParamsWith<HarrisTerms>;

template <class D, int SIDE>
DEVICE void store_detected(const HarrisParams& params, const Gradients<u8, SIDE>& gradients, auto detect) {
    const i32 x = gradients.place.x + gradients.column, y = gradients.place.y + gradients.top;
    const int rows = min(min(gradients.RUN, params.y.tile - gradients.top), params.y.outputs - y);
    if (gradients.column >= params.x.tile || x >= params.x.outputs) return;
    u8* address = row_of(params.dst, y) + u64(u32(x)) * sizeof(D);
#pragma unroll 4
    for (int r = 0; r < rows; ++r, address += params.dst.step) *reinterpret_cast<D*>(global(address)) = detect(r * GRADIENT_WIDTH);
}

template <int SIDE>
struct Harris {
    static DEVICE void run(const HarrisParams& params) {
        const Gradients<u8, SIDE> gradients(params, params.settings.weights);
        const float2* cells = share<float2>(params, gradients, [&](int r) { return gradients.values[r]; });
        const f32 scale = params.settings.scale;
        const auto respond = [&]<int WINDOW>(int at) {
            f32 xx = 0, yy = 0, xy = 0;
#pragma unroll
            for (int i = 0; i < WINDOW * WINDOW; ++i) {
                const float2 g = cells[at + i / WINDOW * GRADIENT_WIDTH + i % WINDOW];
                xx = fmaf(g.x, g.x, xx), yy = fmaf(g.y, g.y, yy), xy = fmaf(g.x, g.y, xy);
            }
            return (xx * yy - xy * xy - params.settings.k * ((xx + yy) * (xx + yy))) * scale;
        };
        if (params.x.window - SIDE == 2) store_detected<f32>(params, gradients, [&](int at) { return respond.template operator()<3>(at); });
        else store_detected<f32>(params, gradients, [&](int at) { return respond.template operator()<5>(at); });
    }
};
