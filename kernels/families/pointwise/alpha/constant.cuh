// Compositing by one alpha for each image.
#pragma once

#include "blend.cuh"

template <class T>
struct AlphaCompConstant {
    static DEVICE void run(const ConstantBlend& terms, auto& apply) {
        with_rule<T>(terms.rule, [&](BlendRule rule) {
            const Blend<T> blend(rule, element_from<T>(terms.first_alpha), element_from<T>(terms.second_alpha));
            apply([&](T a, T b) { return blend.colour(a, b); });
        });
    }
};

template <class T>
struct SetAlpha {
    static DEVICE void run(const NewAlpha& terms, auto& apply) {
        const T alpha = element_from<T>(terms.alpha);
        const Blend<T> blend(rule_of<T>(Composite::First, false), alpha, 0);
        apply([&](Vec<T, 4> x) { return Vec<T, 4>{{blend.colour(x[0], 0), blend.colour(x[1], 0), blend.colour(x[2], 0), alpha}}; });
    }
};
