// Twin of perceptual/mod.rs.
#pragma once

#include "cie.cuh"
#include "hue.cuh"

template <class T, u32 FROM, u32 TO>
struct RgbToPerceptual {
    static DEVICE void run(const FrameParamsWith<PerceptualTerms>& params) {
        constexpr bool BYTES = sizeof(T) == 1;
        const PerceptualTerms& terms = params.settings;
        convert_frames<T, T, FROM, TO>(params, [&](auto& tile) {
            const auto apply = [&]<class Formula>(Formula formula) { apply_formula<T>(tile, terms, formula, [](auto... x) { return Formula::to_byte(x...); }); };
            if constexpr (!BYTES) {
                if (terms.space == PerceptualSpace::Hsv) return apply_formula<T>(tile, terms, ToHsv{}, nullptr);
                if (terms.space == PerceptualSpace::Lab) return apply_formula<T>(tile, terms, ToLab{}, nullptr);
            }
            if (terms.space == PerceptualSpace::Hls) apply(ToHls<BYTES>{});
            else apply(ToLuv<BYTES>{});
        });
    }
};

template <class T, u32 FROM, u32 TO>
struct PerceptualToRgb {
    static DEVICE void run(const FrameParamsWith<PerceptualTerms>& params) {
        constexpr bool BYTES = sizeof(T) == 1;
        const PerceptualTerms& terms = params.settings;
        convert_frames<T, T, FROM, TO>(params, [&](auto& tile) {
            // No result is so far outside 0 to 1 that it needs to saturate.
            const auto apply = [&](auto formula) { apply_formula<T>(tile, terms, formula, [](int, f32 x) { return bit_cast<u32>(fmaf(x, 255, SHIFTER)); }); };
            if (terms.space == PerceptualSpace::Hsv) apply(FromHue<BYTES, true>{});
            else if (terms.space == PerceptualSpace::Hls) apply(FromHue<BYTES, false>{});
            else if (terms.space == PerceptualSpace::Lab) apply(FromLab<BYTES>{});
            else apply(FromLuv<BYTES>{});
        });
    }
};
