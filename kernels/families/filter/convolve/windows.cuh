// Convolutions in the window loop.
#pragma once

#include <base/matrices.cuh>
#include <loops/window/window.cuh>
#include <declared/filter/convolve.cuh>
#include "../division.cuh"
#include "../rounding.cuh"

using ConvolveParams = WindowParamsWith<ConvolveTerms>;

// Float taps.
template <class S, class D>
struct FloatSum : WindowOperation<ConvolveTerms, S, D> {
    using Tap = Real<S>;
    static constexpr int ROWS = sizeof(Tap) == 8 ? 4 : 8;

    static DEVICE Tap tap(const ConvolveParams& params, int column, int row) { return tap_at<std::conditional_t<sizeof(S) == 8, f64, f32>>(params, column, row); }
    static DEVICE Tap start(const ConvolveParams&, Tap) { return 0; }
    static DEVICE void add(const ConvolveParams&, Tap& sum, Tap value, Tap tap) { sum = fma(value, tap, sum); }

    static DEVICE auto finish(const ConvolveParams& params, const Many<Tap, PACK<S>>& sums, i32) {
        const Tap scale = params.settings.scale, rounder = params.settings.rounder;
        return pack<D>(many<PACK<S>>([&](int i) { return std::is_integral_v<D> ? rounded<D>(sums[i], rounder) : sums[i] * scale; }));
    }
};

template <class S, class D>
using Convolve = WindowLoop<FloatSum<S, D>>;

// Narrow sums take the divisor's sign into their taps.
DEVICE i32 divisor_sign(const ConvolveParams& params) { return sign_of(params.settings.quotient); }

// It stops at more than any narrow sum allows.
DEVICE u32 add_magnitude(u32 total, i32 tap) { return min(total + u32(abs(i64(tap))), 1u << 25); }

// Integer taps whose sums fit in 31 bits, or in 23 for bytes.
template <class S, class D>
struct NarrowSum : WindowOperation<ConvolveTerms, S, D> {
    static constexpr i64 LIMIT = sizeof(D) == 1 ? (1 << 23) - 1 : highest<i32>;
    using Tap = i32;

    // Each lane has the magnitudes of some of the taps.
    static DEVICE bool holds(const ConvolveParams& params, u32 magnitudes) {
#pragma unroll
        for (int distance = 1; distance < WARP; distance *= 2) magnitudes += __shfl_xor_sync(ALL_LANES, magnitudes, distance);
        return __all_sync(ALL_LANES, (i64(magnitudes) << 8 * sizeof(S)) + abs(params.settings.quotient.bias) <= LIMIT);
    }

    static DEVICE i32 tap(const ConvolveParams& params, int column, int row) { return divisor_sign(params) * tap_at<i32>(params, column, row); }
    static DEVICE i32 start(const ConvolveParams& params, i32) { return params.settings.quotient.bias; }
    static DEVICE void add(const ConvolveParams&, i32& sum, i32 value, i32 tap) { sum += value * tap; }

    static DEVICE auto expand(const ConvolveParams&, u32 word) {
        return many<PACK<S>>([&](int i) { return integer_at<S>(word, i); });
    }

    static DEVICE auto finish(const ConvolveParams& params, const Many<i32, PACK<S>>& sums, i32) {
        const Quotient& by = params.settings.quotient;
        if (sizeof(D) > 1 && by.divisor.value == 1) return pack<D>(sums);
        return pack<D>(many<PACK<S>>([&](int i) {
            if constexpr (sizeof(D) == 1) return divided_as_float(__int_as_float(max(sums[i], 0)), by);
            // The sums began with the bias, which belongs to their magnitudes.
            else if constexpr (std::is_signed_v<D>) return divided<true>(sums[i] - by.bias, by.bias, by.divisor);
            else return divided<false>(sums[i], 0, by.divisor);
        }));
    }
};

// Bytes under taps that are bytes too, on the tensor cores. A row of taps, shifted by a scalar from one column of a matrix
// to the next, turns 32 bytes of the source into terms of 16 neighbouring outputs. The other matrix has a line for each
// 16 bytes of two of the tile's rows, so a lane gives and gets the same words as in any other operation.
template <class S, class D>
struct MatrixSum : NarrowSum<S, D> {
    static constexpr bool OWN_PARTS = true, LOW_TILES = false;
    static constexpr int ROWS = 8, HALF = ROWS / 2;
    // A row of the table has the four taps from each scalar of the window on, with zeros before and after.
    static constexpr int BEFORE = 20, ENTRIES = BEFORE + (TILE_HALO + 19 + 31) / 32 * 32;
    using Held = WindowTile<S, MatrixSum::TILE>;

    static DEVICE i32 start(const ConvolveParams& params, i32) { return params.settings.quotient.bias + (sizeof(D) == 1 ? RAISED_ZERO : 0); }

    static DEVICE auto finish(const ConvolveParams& params, const Many<i32, 4>& sums, i32 x) {
        if constexpr (sizeof(D) == 1) return pack<D>(many<4>([&](int i) { return divided_from_raised(sums[i], params.settings.quotient); }));
        else return NarrowSum<S, D>::finish(params, sums, x);
    }

    static DEVICE u32* table() { return tap_table<u32, WINDOW_BAND * ENTRIES>(); }

    static DEVICE void prepare(const ConvolveParams& params, const WindowPart& part) {
#pragma unroll 1
        for (int i = threadIdx.x; i < part.rows * ENTRIES / 4; i += TILE_THREADS) reinterpret_cast<uint4*>(table())[i] = {};
        __syncthreads();
        if (const int row = threadIdx.x % WINDOW_BAND; row < part.rows) {
#pragma unroll 1
            for (int column = threadIdx.x / WINDOW_BAND; column < part.columns; column += TILE_THREADS / WINDOW_BAND) {
                const i32 tap = MatrixSum::tap(params, part.left + column, part.top + row);
                u32* own = table() + row * ENTRIES + BEFORE + column * channel_count(params);
#pragma unroll
                for (int i = 0; i < 4; ++i) reinterpret_cast<i8*>(own - i)[i] = tap;
            }
        }
    }

    static DEVICE void add_part(const ConvolveParams& params, Many<i32, 4> (&sums)[1][ROWS], int byte, const WindowPart& part) {
        // Words are read where they are aligned, and the taps are shifted to match.
        const int early = __shfl_sync(ALL_LANES, byte & 3, 0), output = lane_id() / 8 * 4 + lane_id() / 4 % 2;
        const u32* words = reinterpret_cast<const u32*>(Held::bytes() + byte - early);
        const u32* taps = table() + BEFORE + lane_id() % 4 * 4 - output - early;
        int left = early + 16 + (part.columns - 1) * channel_count(params);
#pragma unroll 1
        do {
            add_rows(sums[0], words, taps, part.rows);
            words += 8, taps += 32;
        } while ((left -= 32) > 0);
    }

    static DEVICE void add_rows(Many<i32, 4> (&sums)[ROWS], const u32* words, const u32* taps, int count) {
        constexpr int PITCH = Held::PITCH / 4;
        // Rows j and j + HALF are at j % HALF.
        Many<u32, 4> window[HALF];
        const auto read = [&](int row) { window[row % HALF] = many<4>([&](int i) { return words[(row + i % 2 * HALF) * PITCH + i / 2 * 4]; }); };
#pragma unroll
        for (int row = 0; row < HALF - 1; ++row) read(row);
#pragma unroll 1
        for (;; count -= HALF, words += HALF * PITCH, taps += HALF * ENTRIES) {
#pragma unroll
            for (int k = 0; k < HALF; ++k) {
                read(HALF - 1 + k);
#pragma unroll
                for (int i = 0; i < 4; i += 2) {
                    const u32 first = taps[k * ENTRIES - i], second = taps[k * ENTRIES - i + 16];
#pragma unroll
                    for (int r = 0; r < HALF; ++r) multiply_add(&sums[r][i], &sums[r + HALF][i], window[(r + k) % HALF], first, second);
                }
                if (k + 1 == count) return;
            }
        }
    }

    // Adds to two sums of each of two rows.
    static DEVICE void multiply_add(i32* upper, i32* lower, const Many<u32, 4>& bytes, u32 first_taps, u32 second_taps) {
        add_byte_product<std::is_signed_v<S>, true>(upper, lower, bit_cast<uint4>(bytes), {first_taps, second_taps});
    }
};

// The same for a window of few columns, whose matrices would be nearly empty. Four rows of a word are turned into four
// columns, and each dot product then takes four terms. The table has the taps in each of the four places that they can
// start at.
template <class S, class D>
struct DotSum : NarrowSum<S, D> {
    static constexpr bool OWN_PARTS = true, LOW_TILES = false;
    static constexpr int MOST_COLUMNS = 3, ENTRIES = WINDOW_BAND + 4;
    static_assert(MOST_COLUMNS * ENTRIES <= TILE_THREADS);

    static DEVICE i32* table() { return tap_table<i32, MOST_COLUMNS * ENTRIES>(); }

    static DEVICE void prepare(const ConvolveParams& params, const WindowPart& part) {
        if (const int i = threadIdx.x; i < part.columns * ENTRIES) table()[i] = entry(params, part.left + i / ENTRIES, part.top, part.rows, i % ENTRIES);
    }

    static DEVICE void add_part(const ConvolveParams& params, Many<i32, 4> (&sums)[1][8], int byte, const WindowPart& part) {
#pragma unroll 1
        for (int i = 0; i < part.columns; ++i, byte += channel_count(params))
            add_column(sums[0], typename WindowTile<S, DotSum::TILE>::Reader(byte), table() + i * ENTRIES, part.rows);
    }

    static DEVICE i32 entry(const ConvolveParams& params, int column, int top, int rows, int index) {
        const int first = index / 4 * 4 - index % 4;
        u32 word = 0;
#pragma unroll
        for (int i = 0; i < 4; ++i)
            if (u32(first + i) < u32(rows)) word |= (DotSum::tap(params, column, top + first + i) & 255u) << 8 * i;
        return word;
    }

    static DEVICE Many<u32, 4> columns_of(const auto& reader, int row) {
        const auto rows = many<4>([&](int i) { return reader.word(row + i); });
        const auto pairs = many<4>([&](int i) { return __byte_perm(rows[i & 2], rows[i | 1], i & 1 ? 0x7362 : 0x5140); });
        return many<4>([&](int i) { return __byte_perm(pairs[i / 2], pairs[i / 2 + 2], i & 1 ? 0x7632 : 0x5410); });
    }

    static DEVICE void add_dot(i32& sum, u32 pixels, i32 taps) {
        if constexpr (std::is_signed_v<S>) sum = __dp4a(i32(pixels), taps, sum);
        else asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(pixels), "r"(taps));
    }

    static DEVICE void add_column(Many<i32, 4> (&sums)[8], const auto& reader, const i32* entries, int count) {
        Many<u32, 4> upper = columns_of(reader, 0);
#pragma unroll
        for (int group = 0; group < ENTRIES; group += 4) {
            const auto lower = columns_of(reader, group + 4);
            const auto taps = bit_cast<Many<i32, 4>>(*reinterpret_cast<const int4*>(entries + group));
#pragma unroll
            for (int r = 3; r >= 0; --r) {
                if (group > 0 && r == 1 && group > count) break;
#pragma unroll
                for (int i = 0; i < 4; ++i) add_dot(sums[r][i], upper[i], taps[r]), add_dot(sums[r + 4][i], lower[i], taps[r]);
            }
            if (group + 1 >= count) return;
            upper = lower;
        }
    }
};

// Any integer taps.
template <class S, class D>
struct WideSum : WindowOperation<ConvolveTerms, S, D> {
    using Tap = i32;
    static constexpr int ROWS = sizeof(S) == 1 ? LOW_TILE_RUN : 4;

    static DEVICE i32 tap(const ConvolveParams& params, int column, int row) { return tap_at<i32>(params, column, row); }
    static DEVICE i64 start(const ConvolveParams&, i32) { return 0; }
    static DEVICE void add(const ConvolveParams&, i64& sum, i32 value, i32 tap) { sum += i64(value) * tap; }

    static DEVICE auto expand(const ConvolveParams&, u32 word) {
        return many<PACK<S>>([&](int i) { return integer_at<S>(word, i); });
    }

    static DEVICE auto finish(const ConvolveParams& params, const Many<i64, PACK<S>>& sums, i32) {
        return pack<D>(many<PACK<S>>([&](int i) { return divided_wide(sums[i], params.settings.quotient); }));
    }
};

// Only the GPU can see the taps, so each warp works out how wide the sums must be.
template <class S, class D>
struct ConvolveExact {
    static DEVICE void run(const ConvolveParams& params) {
        await_previous_kernel();
        const int count = params.x.window * params.y.window;
        u32 total = 0, largest = 0;
#pragma unroll 1
        for (int i = lane_id(); i < count; i += WARP) {
            const i32 tap = tap_at<i32>(params.taps[0], i, count);
            total = add_magnitude(total, tap), largest = max(largest, add_magnitude(0, tap));
        }
        if (!NarrowSum<S, D>::holds(params, total)) return WindowLoop<WideSum<S, D>>::filter(params);
        if constexpr (sizeof(S) == 1) {
            if (__all_sync(ALL_LANES, largest <= 127) && !has_low_tiles(params)) {
                if (params.x.window <= DotSum<S, D>::MOST_COLUMNS) return WindowLoop<DotSum<S, D>>::filter(params);
                return WindowLoop<MatrixSum<S, D>>::filter(params);
            }
        }
        WindowLoop<NarrowSum<S, D>>::filter(params);
    }
};
