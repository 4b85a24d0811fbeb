// Twin of core's ops/colour/grey.rs.
#pragma once

#include "matrix.cuh"

template <class T, u32 FROM, u32 TO>
struct WeighToGrey {
    static DEVICE void run(const FrameParams& params) {
        const auto& weights = params.args.matrix[0];
        const auto rounded = [](f32 x) { return Vec<f32, 1>{{std::is_same_v<T, f32> ? x : x + (std::is_signed_v<T> ? copysignf(0.5f, x) : 0.5f)}}; };
        convert_frames<T, T, FROM, TO>(params, [&](auto& tile) {
            if (params.args.mode == 3) tile.convert([&](Numbers x) { return rounded(weigh(weights, x)); });
            else tile.convert([&](Numbers x) { return rounded(fmaf(weights[3], x[3], weigh(weights, x))); });
        });
    }
};

template <class T, u32 FROM, u32 TO>
struct NormToGrey {
    static DEVICE void run(const FrameParams& params) {
        constexpr f32 SHARE = std::is_same_v<T, f32> ? 1 : 1 / 3.0f;
        const u32 norm = params.args.mode;
        const auto larger = [](f32 a, f32 b) { return a > b ? a : b; };
        convert_frames<T, T, FROM, TO>(params, [&](auto& tile) {
            if (norm == NORM_LARGEST) tile.convert([&](Numbers x) { return Vec<f32, 1>{{larger(larger(x[0], x[1]), x[2])}}; });
            else if (norm == NORM_SUM) tile.convert([&](Numbers x) { return Vec<f32, 1>{{(x[0] + x[1] + x[2]) * SHARE}}; });
            else tile.convert([&](Numbers x) { return Vec<f32, 1>{{sqrtf(weigh(x, x) * SHARE)}}; });
        });
    }
};
