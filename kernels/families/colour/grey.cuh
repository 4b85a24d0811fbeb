// Twin of grey.rs.
#pragma once

#include <declared/colour/grey.cuh>
#include "matrix.cuh"

template <class T, u32 FROM, u32 TO>
struct WeighToGrey {
    static DEVICE void run(const FrameParamsWith<GreySettings>& params) {
        const auto& weights = params.settings.weights;
        const auto grey = [](f32 x) { return Vec<f32, 1>{{rounded<T>(x, 0.5f)}}; };
        convert_frames<T, T, FROM, TO>(params, [&](auto& tile) {
            if (!params.settings.weighs_fourth) tile.convert([&](Numbers x) { return grey(weigh(weights, x)); });
            else tile.convert([&](Numbers x) { return grey(fmaf(weights[3], x[3], weigh(weights, x))); });
        });
    }
};
