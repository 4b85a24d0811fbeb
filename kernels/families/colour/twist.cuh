// Twin of core's ops/colour/twist.rs.
#pragma once

#include "matrix.cuh"

// `mode` is how many components are twisted. `entry(r, c)` has the constant in column 4.
template <u32 FRAMES>
DEVICE void twist(auto& tile, u32 mode, auto entry, auto finish) {
    with_components<FRAMES == FRAMES_GREY ? FRAMES : FRAMES & ~FRAMES_GREY>(mode, [&](auto count) {
        constexpr int C = count.value;
        f32 m[C][5];
#pragma unroll
        for (int i = 0; i < C * 5; ++i) m[i / 5][i % 5] = i % 5 < C || i % 5 == 4 ? entry(i / 5, i % 5) : 0;
        tile.convert([&](Numbers x) {
            Vec<f32, C> result;
#pragma unroll
            for (int r = 0; r < C; ++r) {
                if constexpr (C == 1) result[r] = fmaf(m[r][0], x[0], m[r][4]);
                else if constexpr (C == 2) result[r] = fmaf(m[r][0], x[0], m[r][1] * x[1]) + m[r][4];
                else if constexpr (C == 3) result[r] = affine(m[r], x);
                else result[r] = fmaf(m[r][3], x[3], weigh(m[r], x)) + m[r][4];
                result[r] = finish(result[r]);
            }
            return result;
        });
    });
}

template <class T, u32 FROM, u32 TO>
struct Twist {
    static DEVICE void run(const FrameParams& params) {
        const ColourArgs& args = params.args;
        convert_frames<T, T, FROM, TO>(params, [&](auto& tile) {
            twist<TO>(tile, args.mode, [&](int r, int c) { return args.matrix[r][c]; }, [](f32 x) { return x; });
        });
    }
};

template <class T, u32 FROM, u32 TO>
struct TwistEach {
    static DEVICE void run(const FrameParams& params) {
        const ColourArgs& args = params.args;
        convert_frames<T, T, FROM, TO>(params, [&](auto& tile) {
            const f32* matrix = global(*reinterpret_cast<f32* const*>(row_of(args.matrices, tile.place.image)));
            if (!matrix) return;
            const int columns = args.mode == 4 ? 5 : 4;
            twist<TO>(tile, args.mode, [&](int r, int c) { return matrix[r * columns + min(c, columns - 1)]; }, [&](f32 x) {
                const f32 raised = x < args.range[0] ? args.range[0] : x;
                return raised > args.range[1] ? args.range[1] : raised;
            });
        });
    }
};

template <class T, u32 FROM, u32 TO>
struct TwistToYuv {
    // Adds the pair of elements that has pixel i's.
    static DEVICE u32 add_pair(Tile<T, T>& tile, int c, int i, u32 sum) {
        const u32 word = tile.in.word(c, i * sizeof(T) / 4);
        return sizeof(T) == 1 ? __dp4a(word, 0x0101u << i % 4 / 2 * 16, sum) : __dp2a_lo(word, 0x0101u, sum);
    }

    static DEVICE void run(const FrameParams& params) {
        const auto& m = params.args.matrix;
        convert_frames<T, T, FROM, TO>(params, [&](auto& upper, auto& lower) {
            if (lower.y != upper.y) lower.convert([&](Numbers rgb) { return Vec<f32, 1>{{affine(m[0], rgb) + 0.5f}}; });
            upper.set([&](int i) {
                Triple mean;
                // The sum goes into the last bits of 2^23.
#pragma unroll
                for (int c = 0; c < 3; ++c) mean[c] = fmaf(__uint_as_float(add_pair(upper, c, i, add_pair(lower, c, i, 0x4b000000))), 0.25f, -0x1p21f);
                return Triple{{affine(m[0], upper.numbers(i)) + 0.5f, affine(m[1], mean) + 0.5f, affine(m[2], mean) + 0.5f}};
            });
        });
    }
};

template <class T, u32 FROM, u32 TO>
struct TwistToRgb {
    static DEVICE void run(const FrameParams& params) {
        const auto& m = params.args.matrix;
        convert_frames<T, T, FROM, TO>(params, [&](auto& tile) {
            tile.convert([&](Numbers yuv) {
                const Triple x{{yuv[0] + m[0][4], yuv[1] + m[1][4], yuv[2] + m[2][4]}};
                return Triple{{weigh(m[0], x) + 0.5f, weigh(m[1], x) + 0.5f, weigh(m[2], x) + 0.5f}};
            });
        });
    }
};
