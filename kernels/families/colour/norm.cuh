// Twin of norm.rs.
#pragma once

#include <declared/colour/norm.cuh>
#include "matrix.cuh"

template <class T, u32 FROM, u32 TO>
struct NormToGrey {
    static DEVICE void run(const FrameParamsWith<NormTerms>& params) {
        const NormTerms& terms = params.settings;
        const auto larger = [](f32 a, f32 b) { return a > b ? a : b; };
        const auto counted = [&](f32 x) { return std::is_signed_v<T> ? bit_cast<f32>(bit_cast<u32>(x) & terms.kept_bits) : x; };
        convert_frames<T, T, FROM, TO>(params, [&](auto& tile) {
            const auto by = [&](auto norm) { tile.convert([&](Numbers x) { return Vec<f32, 1>{{norm(x)}}; }); };
            if (terms.norm == ColourNorm::Largest) by([&](Numbers x) { return larger(larger(counted(x[0]), counted(x[1])), counted(x[2])); });
            else if (terms.norm == ColourNorm::Sum) by([&](Numbers x) { return rounded<T>((counted(x[0]) + counted(x[1]) + counted(x[2])) * terms.share, terms.bias); });
            else by([&](Numbers x) { return rounded<std::conditional_t<std::is_integral_v<T>, u32, T>>(sqrtf(weigh(x, x) * terms.share), terms.bias); });
        });
    }
};
