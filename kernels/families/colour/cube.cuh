// Twin of cube.rs.
#pragma once

#include <declared/colour/cube.cuh>
#include "matrix.cuh"

template <u32 FROM, u32 TO>
struct LookupCube {
    struct Between {
        u32 offset;
        f32 fraction;
    };

    static DEVICE void run(const FrameParamsWith<CubeTerms>& params) {
        const CubeTerms& terms = params.settings;
        const u32 strides[3] = {1, terms.counts[0], terms.counts[0] * terms.counts[1]};
        __shared__ Between places[3][FRAME_THREADS];
#pragma unroll
        for (int c = 0; c < 3; ++c) {
            const u8* levels = terms.levels[c];
            const i32 x = threadIdx.x;
            u32 k = 0;
            for (u32 i = 1; i + 1 < terms.counts[c]; ++i) k += levels[i] <= x;
            places[c][x] = {k * strides[c], fminf(f32(x - levels[k]) / f32(levels[k + 1] - levels[k]), 1)};
        }
        await_previous_kernel();
        const u32* cube = reinterpret_cast<const u32*>(global(terms.entries));
        convert_frames<u8, u8, FROM, TO>(params, [&](auto& tile) {
            tile.set([&](int i) {
                const auto along = [&](int c) { return places[c][tile.in.all.scalar(c * tile.N + i)]; };
                const Between x = along(0), y = along(1), z = along(2);
                const u32* corner = cube + x.offset + y.offset + z.offset;
                const auto mix = [](f32 a, f32 b, f32 t) { return fmaf(t, b - a, a); };
                Triple result;
#pragma unroll
                for (int c = 0; c < 3; ++c) {
                    const auto at = [&](u32 offset) { return bit_cast<f32>(__byte_perm(corner[offset], 0x4b000000, 0x7440 + c)) - 0x1p23f; };
                    const auto line = [&](u32 offset) { return mix(at(offset), at(offset + 1), x.fraction); };
                    const auto face = [&](u32 offset) { return mix(line(offset), line(offset + strides[1]), y.fraction); };
                    result[c] = mix(face(0), face(strides[2]), z.fraction) + 0.5f;
                }
                return result;
            });
        });
    }
};
