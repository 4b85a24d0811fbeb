// Twin of perceptual/cie.rs.
#pragma once

#include "curves.cuh"
#include "steps.cuh"

constexpr f32 WHITE_X = 0.950456f, WHITE_Z = 1.088754f, WHITE_U = 2.5719122f, WHITE_V = 6.0884485f;

DEVICE Triple relative_xyz(const PerceptualTerms& terms, Triple rgb) {
    const Triple x{{to_linear(terms, rgb[0]), to_linear(terms, rgb[1]), to_linear(terms, rgb[2])}};
    return {{weigh(Triple{{0.43395275f, 0.37621942f, 0.18982783f}}, x), weigh(Triple{{0.212671f, 0.71516f, 0.072169f}}, x),
             weigh(Triple{{0.01775791f, 0.10947652f, 0.87276556f}}, x)}};
}

template <bool BYTES>
DEVICE Triple rgb_of_relative(const PerceptualTerms& terms, Triple xyz) {
    const auto colour = [&](Triple weights) { return from_linear<BYTES>(terms, weigh(weights, xyz)); };
    return {{colour({{3.0799327f, -1.53715f, -0.542782f}}), colour({{-0.9212352f, 1.875991f, 0.04524426f}}), colour({{0.05289098f, -0.204043f, 1.1511516f}})}};
}

DEVICE f32 curved(f32 lightness) { return fmaf(lightness, 1.0f / 116.0f, TOE_START); }

DEVICE f32 lightness(f32 curved) { return (curved - TOE_START) * 116; }

struct ToLab {
    DEVICE Triple operator()(const PerceptualTerms& terms, Triple rgb) const {
        const Triple xyz = relative_xyz(terms, rgb);
        const f32 x = lightness_curve(xyz[0]), y = lightness_curve(xyz[1]), z = lightness_curve(xyz[2]);
        return {{lightness(y), (x - y) * 500, (y - z) * 200}};
    }
};

template <bool BYTES>
struct FromLab {
    DEVICE Triple operator()(const PerceptualTerms& terms, Triple lab) const {
        const f32 y = curved(lab[0]), x = fmaf(lab[1], 0.002f, y), z = fmaf(lab[2], -0.005f, y);
        return rgb_of_relative<BYTES>(terms, {{undo_lightness_curve(x), undo_lightness_curve(y), undo_lightness_curve(z)}});
    }
};

template <bool BYTES>
struct ToLuv {
    static DEVICE u8 to_byte(int c, f32 x) {
        const f32 span = c == 1 ? 354 : 262, least = c == 1 ? 134 : 140;
        return saturate_cast<u8>(c ? fmaf(x, 255 / span, least * 255 / span) : x * 2.55f);
    }

    DEVICE Triple operator()(const PerceptualTerms& terms, Triple rgb) const {
        const Triple xyz = relative_xyz(terms, rgb);
        const f32 x = xyz[0] * WHITE_X, y = xyz[1], l = lightness(lightness_curve(y));
        const f32 share = over<BYTES>(52, larger(fmaf(xyz[2], 3 * WHITE_Z, fmaf(y, 15, x)), EPSILON));
        return {{l, l * fmaf(x, share, -WHITE_U), l * fmaf(y * 2.25f, share, -WHITE_V)}};
    }
};

template <bool BYTES>
struct FromLuv {
    DEVICE Triple operator()(const PerceptualTerms& terms, Triple luv) const {
        const f32 l = luv[0], y = undo_lightness_curve(curved(l)), u = fmaf(l, WHITE_U, luv[1]), v = fmaf(l, WHITE_V, luv[2]);
        const f32 share = over<BYTES>(y, copysignf(larger(fabsf(v), 1), v)), z = fmaf(fmaf(l, 39, u * -0.75f), share, y * -5);
        return rgb_of_relative<BYTES>(terms, {{u * share * (2.25f / WHITE_X), y, z * (1 / WHITE_Z)}});
    }
};
