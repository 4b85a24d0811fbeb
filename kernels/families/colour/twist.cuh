// Twin of twist/.
#pragma once

#include <declared/colour/twist.cuh>
#include "matrix.cuh"

// `weight(r, c)` and `constant(r)` give the matrix.
template <u32 FRAMES>
DEVICE void twist(auto& tile, u32 components, auto weight, auto constant, auto finish) {
    with_components<FRAMES == FRAMES_GREY ? FRAMES : FRAMES & ~FRAMES_GREY>(components, [&](auto count) {
        constexpr int C = count.value;
        AffineRow m[C];
#pragma unroll
        for (int i = 0; i < C * 5; ++i) {
            if (i % 5 == 4) m[i / 5].constant = constant(i / 5);
            else m[i / 5].weights[i % 5] = i % 5 < C ? weight(i / 5, i % 5) : 0;
        }
        tile.convert([&](Numbers x) {
            Vec<f32, C> result;
#pragma unroll
            for (int r = 0; r < C; ++r) {
                if constexpr (C == 1) result[r] = fmaf(m[r].weights[0], x[0], m[r].constant);
                else if constexpr (C == 2) result[r] = fmaf(m[r].weights[0], x[0], m[r].weights[1] * x[1]) + m[r].constant;
                else if constexpr (C == 3) result[r] = affine(m[r], x);
                else result[r] = fmaf(m[r].weights[3], x[3], weigh(m[r].weights, x)) + m[r].constant;
                result[r] = finish(result[r]);
            }
            return result;
        });
    });
}

template <class T, u32 FROM, u32 TO>
struct Twist {
    static DEVICE void run(const FrameParamsWith<TwistTerms>& params) {
        const TwistTerms& terms = params.settings;
        const auto weight = [&](int r, int c) { return terms.rows[r].weights[c]; };
        const auto constant = [&](int r) { return terms.rows[r].constant; };
        convert_frames<T, T, FROM, TO>(params, [&](auto& tile) {
            if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
                if (terms.rounds_signed) return twist<TO>(tile, terms.components, weight, constant, [](f32 x) { return rounded<T>(x, 0.5f); });
            }
            twist<TO>(tile, terms.components, weight, constant, [](f32 x) { return x; });
        });
    }
};

template <class T, u32 FROM, u32 TO>
struct TwistEach {
    static DEVICE void run(const FrameParamsWith<TwistEachTerms>& params) {
        const TwistEachTerms& terms = params.settings;
        convert_frames<T, T, FROM, TO>(params, [&](auto& tile) {
            const f32* matrix = global(*reinterpret_cast<f32* const*>(row_of(terms.matrices, tile.place.image)));
            if (!matrix) return;
            const int columns = terms.components == 4 ? 5 : 4;
            const auto weight = [&](int r, int c) { return matrix[r * columns + c]; };
            const auto constant = [&](int r) { return std::is_integral_v<T> ? weight(r, columns - 1) + terms.bias : weight(r, columns - 1); };
            twist<TO>(tile, terms.components, weight, constant, [&](f32 x) {
                const f32 raised = x < terms.lowest ? terms.lowest : x;
                return raised > terms.highest ? terms.highest : raised;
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

    static DEVICE void run(const FrameParamsWith<TwistToYuvTerms>& params) {
        const auto& m = params.settings.rows;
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
    static DEVICE void run(const FrameParamsWith<TwistToRgbTerms>& params) {
        const auto& offsets = params.settings.offsets;
        const auto& rows = params.settings.rows;
        convert_frames<T, T, FROM, TO>(params, [&](auto& tile) {
            tile.convert([&](Numbers yuv) {
                const Triple x{{yuv[0] + offsets[0], yuv[1] + offsets[1], yuv[2] + offsets[2]}};
                return Triple{{affine(rows[0], x), affine(rows[1], x), affine(rows[2], x)}};
            });
        });
    }
};
