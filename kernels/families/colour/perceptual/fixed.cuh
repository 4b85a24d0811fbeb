// Twin of perceptual/fixed.rs.
#pragma once

#include "../tables.cuh"
#include "curves.cuh"
#include "steps.cuh"

// A rough inverse is near enough, as the CPU's quotient is.
DEVICE f32 times_quotient(f32 factor, f32 dividend, f32 divisor) {
    return fmaf(factor, fmaf(dividend, rough_inverse(divisor), SHIFTER / 4096) - SHIFTER / 4096, 0.5f);
}

template <u32 FROM, u32 TO>
struct FixedHsv {
    static DEVICE void run(const FrameParamsWith<PerceptualTerms>& params) {
        const PerceptualTerms& terms = params.settings;
        convert_frames<u8, u8, FROM, TO>(params, [&](auto& tile) {
            tile.set([&](int i) {
                // Only their differences count, so they may stay raised.
                const f32 r = tile.raised(0, i), g = tile.raised(1, i), b = tile.raised(2, i);
                const f32 highest = fmaxf(fmaxf(r, g), b), chroma = highest - fminf(fminf(r, g), b), value = highest - 0x1p23f;
                const f32 place = r == highest ? g - b : g == highest ? fmaf(chroma, 2, b - r) : fmaf(chroma, 4, r - g);
                const f32 hue = times_quotient(place, terms.sixth, chroma);
                return Triple{{hue < 0 ? hue + terms.turn : hue, times_quotient(chroma, 255, value), value}};
            });
        });
    }
};

template <u32 FROM, u32 TO>
struct FixedLab {
    static DEVICE void run(const FrameParamsWith<FixedLabTerms>& params) {
        constexpr i32 WHITE = 2040, HALF = 1 << 14;
        __shared__ u16 light[FRAME_THREADS], curve[WHITE + 1];
        expect_block<u8>(params, blockIdx.x);
        light[threadIdx.x] = own_entry(params.settings.light);
        for (i32 i = threadIdx.x; i <= WHITE; i += FRAME_THREADS) curve[i] = lightness_curve(i * (1.0f / WHITE)) * 32768;
        await_previous_kernel();
        convert_frames<u8, u8, FROM, TO>(params, [&](auto& tile) {
#pragma unroll
            for (int w = 0; w < sizeof tile.in / 16; ++w) {
                Vec<i32, 4> lab[3];
#pragma unroll
                for (int i = 0; i < 4; ++i) {
                    const auto lit = [&](int c) { return u32(light[tile.in.all.scalar(c * tile.N + 4 * w + i)]); };
                    const u32 r = lit(0), g = lit(1), b = lit(2);
                    const auto curved = [&](u32 red, u32 green, u32 blue) { return i32(curve[(red * r + green * g + blue * b + (1 << 11)) >> 12]); };
                    const i32 x = curved(1777, 1541, 778), y = curved(871, 2929, 296), z = curved(73, 448, 3575);
                    lab[0][i] = (y * 296 + (HALF - 1336934)) >> 15;
                    lab[1][i] = ((x - y) * 500 + 257 * HALF) >> 15;
                    lab[2][i] = ((y - z) * 200 + 257 * HALF) >> 15;
                }
#pragma unroll
                for (int c = 0; c < 3; ++c) tile.out.word(c, w) = bit_cast<u32>(saturate_cast<u8>(lab[c]));
            }
        });
    }
};
