// Twin of demosaic_linear.rs.
#pragma once

#include <declared/colour/demosaic_linear.cuh>
#include "demosaic.cuh"
#include "fixed.cuh"

// A word holds one sample of 16 bits, or in its halves the bytes of two columns that have the same colour.
template <class T, int N>
struct MosaicWords {
    static constexpr u32 ONES = sizeof(T) == 1 ? 0x00010001 : 1, RANGE = 1 << 8 * sizeof(T);
    const Mosaic<T, N>& mosaic;

    DEVICE u32 at(int x, int y) const {
        if constexpr (sizeof(T) == 2) {
            return mosaic.at(x, y);
        } else {
            const auto in_word = [&](int x) { return __byte_perm(mosaic.rows[y + 2].words[x / 4], 0, 0x4240 + x % 4 * 0x101); };
            if (!(x & 2)) return in_word(x);
            return __byte_perm(x < 0 ? mosaic.at(x, y) << 16 : in_word(x - 2), x + 2 < N ? in_word(x + 2) : mosaic.at(x + 2, y), 0x5432);
        }
    }

    // The sums are raised by the whole range, so that no half borrows from the other. Only a sample's own bits count.
    static DEVICE u32 nearest(u32 sixteenths) {
        const u32 raised = sixteenths + 16 * RANGE * ONES, rounded = (raised + 7 * ONES + (raised >> 4 & ONES)) >> 4;
        if constexpr (sizeof(T) == 1) return __vminu2(__vmaxu2(rounded & 0x0fff0fff, RANGE * ONES), (2 * RANGE - 1) * ONES);
        else return min(max(rounded, RANGE), 2 * RANGE - 1);
    }

    // This row's colour, green, and the other row's colour.
    template <bool CORRECTS>
    DEVICE Vec<u32, 3> pixel(int x, bool is_green) const {
        const u32 centre = at(x, 0), across = at(x - 1, 0) + at(x + 1, 0), down = at(x, -1) + at(x, 1);
        const u32 corners = at(x - 1, -1) + at(x + 1, -1) + at(x - 1, 1) + at(x + 1, 1);
        if constexpr (CORRECTS) {
            const u32 bend_across = 2 * centre - at(x - 2, 0) - at(x + 2, 0), bend_down = 2 * centre - at(x, -2) - at(x, 2);
            const u32 bends = bend_across + bend_down, slanted = 8 * centre - 2 * corners;
            if (is_green) return {{nearest(8 * across + slanted + 2 * bend_across - bend_down), centre, nearest(8 * down + slanted + 2 * bend_down - bend_across)}};
            return {{centre, nearest(4 * (across + down) + 2 * bends), nearest(4 * corners + 3 * bends)}};
        } else {
            if (is_green) return {{(across + ONES) >> 1, centre, (down + ONES) >> 1}};
            return {{centre, (across + down + 2 * ONES) >> 2, (corners + 2 * ONES) >> 2}};
        }
    }

    template <bool CORRECTS>
    DEVICE void interpolate(int first_green, Components<T, N>& out) const {
        constexpr int PER_WORD = 4 / sizeof(T);
#pragma unroll
        for (int w = 0; w < N / PER_WORD; ++w) {
            const Vec<u32, 3> even = pixel<CORRECTS>(w * PER_WORD, first_green == 0), odd = pixel<CORRECTS>(w * PER_WORD + 1, first_green == 1);
#pragma unroll
            for (int c = 0; c < 3; ++c) out.word(c, w) = __byte_perm(even[c], odd[c], sizeof(T) == 1 ? 0x6240 : 0x5410);
        }
    }
};

template <class T, u32 FROM, u32 TO>
struct DemosaicLinear {
    static DEVICE void run(const FrameParamsWith<LinearMosaicTerms>& params) {
        constexpr int N = FRAME_BYTES / sizeof(T);
        const LinearMosaicTerms& terms = params.settings;
        convert_frames<T, T, FROM, TO>(params, [&](auto& tile) {
            // The choice comes first, so that the bilinear filter loads only the rows that it needs.
            const auto filter = [&](auto corrects) {
                demosaic_tile<T>(params, terms.mosaic, tile, [&](const Mosaic<T, N>& mosaic, auto first_green) {
                    MosaicWords<T, N>{mosaic}.template interpolate<decltype(corrects)::value>(first_green.value, tile.out);
                });
            };
            if (terms.filter == MosaicFilter::Malvar) filter(Known<true>{});
            else filter(Known<false>{});
            if (terms.is_grey) reduce_to_luma(tile.out);
        });
    }
};
