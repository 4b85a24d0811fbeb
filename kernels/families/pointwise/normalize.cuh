// Taking away an offset, and dividing.
#pragma once

#include <base/reciprocal.cuh>
#include <declared/pointwise/normalize.cuh>

#include "scale.cuh"

template <class T>
struct Normalize {
    using Part = element_t<T>;

    static DEVICE void on_parts(auto& apply, auto function) {
        if constexpr (lanes_v<T> == 1) apply(function);
        else apply([&](T x, T offset) { return T{{function(x[0], offset[0]), function(x[1], offset[1])}}; });
    }

    static DEVICE void run(const NormalizeTerms& terms, auto& apply) {
        if constexpr (is_integer<Part>) {
            const f32 divisor = bit_cast<f32>(u32(terms.divisor));
            const auto with = [&](auto over_divisor) {
                on_parts(apply, [&](Part x, Part offset) { return from_f32_rounded<Part>(over_divisor(f32(x - offset)), terms.scaling); });
            };
            const Reciprocal reciprocal(divisor);
            if (reciprocal.is_sound()) with([&](f32 difference) { return reciprocal.times(difference); });
            else with([&](f32 difference) { return difference / divisor; });
        } else {
            const Part divisor = bit_cast<Part>(std::conditional_t<sizeof(Part) == 4, u32, u64>(terms.divisor));
            on_parts(apply, [&](Part x, Part offset) { return (x - offset) / divisor; });
        }
    }
};
