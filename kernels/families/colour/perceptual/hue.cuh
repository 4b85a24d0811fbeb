// Twin of perceptual/hue.rs.
#pragma once

#include "steps.cuh"

DEVICE f32 highest_of(Triple x) { return larger(larger(x[0], x[1]), x[2]); }

DEVICE f32 lowest_of(Triple x) { return smaller(smaller(x[0], x[1]), x[2]); }

template <bool BYTES>
DEVICE f32 hue_of(const PerceptualTerms& terms, Triple rgb, f32 highest, f32 chroma) {
    const f32 r = rgb[0], g = rgb[1], b = rgb[2], lead = r == highest ? g - b : g == highest ? b - r : r - g;
    const f32 sixths = over<BYTES>(lead, chroma) + (r == highest ? 0 : g == highest ? 2.0f : 4.0f);
    return (sixths < 0 ? sixths + 6 : sixths) * terms.sixth;
}

struct ToHsv {
    DEVICE Triple operator()(const PerceptualTerms& terms, Triple rgb) const {
        const f32 highest = highest_of(rgb), chroma = highest - lowest_of(rgb);
        return {{hue_of<false>(terms, rgb, highest, chroma + EPSILON), chroma / (fabsf(highest) + EPSILON), highest}};
    }
};

template <bool BYTES>
struct ToHls {
    static DEVICE u8 to_byte(int c, f32 x) { return saturate_cast<u8>(c ? x * 255 : x); }

    DEVICE Triple operator()(const PerceptualTerms& terms, Triple rgb) const {
        const f32 highest = highest_of(rgb), lowest = lowest_of(rgb), chroma = highest - lowest, sum = highest + lowest;
        const f32 hue = hue_of<BYTES>(terms, rgb, highest, chroma), saturation = over<BYTES>(chroma, sum < 1 ? sum : 2 - highest - lowest);
        return {{chroma > EPSILON ? hue : 0, sum * 0.5f, chroma > EPSILON ? saturation : 0}};
    }
};

template <bool BYTES, bool IS_HSV>
struct FromHue {
    DEVICE Triple operator()(const PerceptualTerms& terms, Triple x) const {
        const f32 unwrapped = BYTES ? x[0] : x[0] * terms.scales[0], half = smaller(x[1], 1 - x[1]) * x[2];
        const f32 sixths = BYTES ? (unwrapped < 6 ? unwrapped : unwrapped - 6) : unwrapped - floorf(unwrapped * (1.0f / 6.0f)) * 6;
        const f32 highest = IS_HSV ? x[2] : x[1] + half, fall = IS_HSV ? -x[2] * x[1] : half * -2;
        const auto colour = [&](f32 share) { return fmaf(__saturatef(share), fall, highest); };
        return {{colour(2 - fabsf(sixths - 3)), colour(fabsf(sixths - 2) - 1), colour(fabsf(sixths - 4) - 1)}};
    }
};
