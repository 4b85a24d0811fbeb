// Twin of yuv/.
#pragma once

#include <declared/colour/yuv.cuh>
#include "matrix.cuh"
#include "tables.cuh"

DEVICE Triple by_matrix(const EncodeTerms& terms, const auto& rgb) { return {{affine(terms.luma, rgb), affine(terms.cb, rgb), affine(terms.cr, rgb)}}; }

DEVICE Triple by_differences(const EncodeTerms& terms, Numbers rgb) {
    const auto& weights = terms.luma.weights;
    const f32 y = fmaf(weights[2], rgb[2], fmaf(weights[0], rgb[0], fmaf(weights[1], rgb[1], terms.luma.constant)));
    return {{y, fmaf(terms.cb.weights[2], rgb[2] - y, terms.cb.constant), fmaf(terms.cr.weights[0], rgb[0] - y, terms.cr.constant)}};
}

template <u32 FROM, u32 TO>
struct RgbToYuv {
    static DEVICE void run(const FrameParamsWith<EncodeTerms>& params) {
        const EncodeTerms& terms = params.settings;
        convert_frames<u8, u8, FROM, TO>(params, [&](auto& tile) {
            if (!terms.weighs_differences) return tile.convert([&](Numbers rgb) { return by_matrix(terms, rgb); });
            tile.convert([&](Numbers rgb) { return by_differences(terms, rgb); });
        });
    }
};

template <u32 FROM, u32 TO>
struct GammaToYuv {
    static DEVICE void run(const FrameParamsWith<LinearEncodeTerms>& params) {
        __shared__ f32 corrected[FRAME_THREADS];
        corrected[threadIdx.x] = own_entry(params.settings.transfer);
        await_previous_kernel();
        convert_frames<u8, u8, FROM, TO>(params, [&](auto& tile) {
            tile.set([&](int i) {
                const auto channel = [&](int c) { return corrected[tile.in.all.scalar(c * tile.N + i)]; };
                return by_matrix(params.settings.matrix, Triple{{channel(0), channel(1), channel(2)}});
            });
        });
    }
};

template <u32 FROM, u32 TO>
struct YuvToRgb {
    static DEVICE void run(const FrameParamsWith<DecodeTerms>& params) {
        const DecodeTerms& terms = params.settings;
        convert_frames<u8, u8, FROM, TO>(params, [&](auto& tile) {
            tile.set([&](int i) {
                const f32 y = fmaf(terms.luma_gain, tile.number(0, i), terms.luma_offset), u = tile.number(1, i, 128), v = tile.number(2, i, 128);
                const f32 green = fmaf(terms.green_from_late_cb, u, fmaf(terms.green_from_cr, v, fmaf(terms.green_from_early_cb, u, y)));
                return Triple{{fmaf(terms.red_from_cr, v, y), green, fmaf(terms.blue_from_cb, u, y)}};
            });
        });
    }
};
