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

template <class In, class Out, u32 FROM, u32 TO>
struct TwistToYuv {
    // The mean of component c over pixel i's pair of columns, in both rows or in the upper one.
    static DEVICE f32 mean(auto& upper, auto& lower, int c, int i, bool takes_upper_row) {
        if constexpr (std::is_integral_v<In>) {
            const auto add_pair = [&](auto& tile, u32 weights, u32 sum) {
                const u32 word = tile.in.word(c, i * sizeof(In) / 4);
                return sizeof(In) == 1 ? __dp4a(word, weights << i % 4 / 2 * 16, sum) : __dp2a_lo(word, weights, sum);
            };
            // The sum goes into the last bits of 2^23.
            const u32 sum = add_pair(upper, takes_upper_row ? 0x0202 : 0x0101, add_pair(lower, takes_upper_row ? 0 : 0x0101, 0x4b000000));
            return fmaf(__uint_as_float(sum), 0.25f, -0x1p21f);
        } else {
            const auto pair = [&](auto& tile) { return tile.number(c, i / 2 * 2) + tile.number(c, i / 2 * 2 + 1); };
            return (pair(upper) + (takes_upper_row ? pair(upper) : pair(lower))) * 0.25f;
        }
    }

    static DEVICE void run(const FrameParamsWith<TwistToYuvTerms>& params) {
        const TwistToYuvTerms& terms = params.settings;
        const auto sample = [&](int c, const auto& rgb) {
            const f32 raised = affine(terms.rows[c], rgb) + 0.5f;
            if constexpr (sizeof(Out) == 1) return raised;
            else return Out(min(__float2uint_rz(raised), terms.highest) << terms.padding);
        };
        using Sample = decltype(sample(0, Triple{}));
        convert_frames<In, Out, FROM, TO>(params, [&](auto& upper, auto& lower) {
            if (lower.y != upper.y) lower.convert([&](Numbers rgb) { return Vec<Sample, 1>{{sample(0, rgb)}}; });
            upper.set([&](int i) {
                Triple colour;
#pragma unroll
                for (int c = 0; c < 3; ++c) colour[c] = mean(upper, lower, c, i, terms.takes_upper_row);
                return Vec<Sample, 3>{{sample(0, upper.numbers(i)), sample(1, colour), sample(2, colour)}};
            });
        });
    }
};

template <class In, class Out, u32 FROM, u32 TO>
struct TwistToRgb {
    static DEVICE void run(const FrameParamsWith<TwistToRgbTerms>& params) {
        const auto& offsets = params.settings.offsets;
        const auto& rows = params.settings.rows;
        convert_frames<In, Out, FROM, TO>(params, [&](auto& tile) {
            tile.convert([&](Numbers yuv) {
                const Triple x{{yuv[0] + offsets[0], yuv[1] + offsets[1], yuv[2] + offsets[2]}};
                return Triple{{affine(rows[0], x), affine(rows[1], x), affine(rows[2], x)}};
            });
        });
    }
};
