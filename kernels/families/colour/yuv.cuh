// Twin of core's ops/colour/yuv.rs.
#pragma once

#include "matrix.cuh"

template <u32 FROM, u32 TO>
struct RgbToYuv {
    static DEVICE void run(const FrameParams& params) {
        const auto& m = params.args.matrix;
        convert_frames<u8, u8, FROM, TO>(params, [&](auto& tile) {
            if (!params.args.mode) return tile.convert([&](Numbers rgb) { return yuv_by_matrix(params.args, rgb); });
            tile.convert([&](Numbers rgb) {
                const f32 y = weigh(m[0], rgb);
                return Triple{{y, fmaf(m[1][0], rgb[2] - y, 128), fmaf(m[2][0], rgb[0] - y, 128)}};
            });
        });
    }
};

template <u32 FROM, u32 TO>
struct YuvToRgb {
    static DEVICE void run(const FrameParams& params) {
        const auto& m = params.args.matrix;
        convert_frames<u8, u8, FROM, TO>(params, [&](auto& tile) {
            tile.set([&](int i) {
                const f32 y = m[0][0] * tile.number(0, i, m[0][4]), u = tile.number(1, i, 128), v = tile.number(2, i, 128);
                return Triple{{fmaf(m[0][2], v, y), fmaf(m[1][3], u, fmaf(m[1][2], v, fmaf(m[1][1], u, y))), fmaf(m[2][1], u, y)}};
            });
        });
    }
};

template <u32 FROM, u32 TO>
struct Repack {
    static DEVICE void run(const FrameParams& params) {
        convert_frames<u8, u8, FROM, TO>(params, [](auto&) {});
    }
};

template <u32 FROM, u32 TO>
struct GammaToYuv {
    static DEVICE void run(const FrameParams& params) {
        __shared__ f32 corrected[FRAME_THREADS];
        corrected[threadIdx.x] = reinterpret_cast<const u8*>(params.args.bytes)[threadIdx.x];
        await_previous_kernel();
        convert_frames<u8, u8, FROM, TO>(params, [&](auto& tile) {
            tile.set([&](int i) {
                const auto channel = [&](int c) { return corrected[tile.in.all.scalar(c * tile.N + i)]; };
                return yuv_by_matrix(params.args, Triple{{channel(0), channel(1), channel(2)}});
            });
        });
    }
};
