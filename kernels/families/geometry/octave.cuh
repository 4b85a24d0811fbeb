// Halving and doubling by the taps 1 4 6 4 1. Channels are a flat run of scalars. `octave/cpu.rs` takes the same steps.
#pragma once

#include <base/chunk.cuh>
#include <declared/geometry/octave.cuh>
#include <loops/sample/pairs.cuh>

template <class T>
struct Binomial {
    using Sum = std::conditional_t<std::is_same_v<T, f32>, f32, std::conditional_t<sizeof(T) == 4, i64, i32>>;

    template <class S>
    static DEVICE S five(S a, S b, S c, S d, S e) {
        return (a + e) + (b + d) * 4 + c * 6;
    }

    // Two sums of 256 bytes share a word. Their means are its odd bytes.
    static DEVICE u32 byte_means(u32 sums) { return sums + 0x007f007f + (sums >> 8 & 0x00010001); }

    // The sum over 2 to the BITS. Ties go to even.
    template <int BITS>
    static DEVICE T mean(Sum sum) {
        if constexpr (std::is_same_v<T, f32>) return sum * (1.f / (1 << BITS));
        else return T((sum + ((1 << (BITS - 1)) - 1) + (sum >> BITS & 1)) >> BITS);
    }
};

// A thread sums down the columns of four source scalars into shared memory, and then along the rows for an output scalar.
template <class T>
struct PyrDown {
    using B = Binomial<T>;
    using Sum = typename B::Sum;
    // Bytes keep the sums of two rows in a word.
    using Kept = std::conditional_t<sizeof(T) == 1, u32, Sum>;
    static constexpr int KEPT_ROWS = sizeof(T) == 1 ? 2 : 1;
    using Quad = Chunk<T, 4>;
    // Scalars before the tile's own, which hold two pixels.
    static constexpr int LEAD = 8, LINES = 2 * OCTAVE_ROWS + 3;

    struct alignas(16) Sums {
        Kept at[4];
    };

    // Right for two pixels on either side. Further ones are not used.
    static DEVICE i32 mirrored(i32 i, i32 size) { return clamp_index(size - 1 - abs(size - 1 - abs(i)), size); }

    static DEVICE Sums sum_down(const Quad* lines) {
        if constexpr (sizeof(T) == 1) {
            const auto pair = [&](int row, u32 selector) {
                const auto tap = [&](int j) { return __byte_perm(lines[2 * row + j].words[0], 0, selector); };
                return B::five(tap(0), tap(1), tap(2), tap(3), tap(4));
            };
            const auto column = [&](u32 selector, u32 halves) { return __byte_perm(pair(0, selector), pair(1, selector), halves); };
            return {{column(0x4140, 0x5410), column(0x4140, 0x7632), column(0x4342, 0x5410), column(0x4342, 0x7632)}};
        } else {
            Sums sums;
#pragma unroll
            for (int i = 0; i < 4; ++i) sums.at[i] = B::template five<Sum>(lines[0].scalar(i), lines[1].scalar(i), lines[2].scalar(i), lines[3].scalar(i), lines[4].scalar(i));
            return sums;
        }
    }

    static DEVICE void run(const OctaveParams& params) {
        __shared__ Sums sums[OCTAVE_ROWS / KEPT_ROWS][OCTAVE_THREADS];
        const Tile tile(params.grid, blockIdx.x);
        const i32 channels = params.channels.value, top = tile.row * OCTAVE_ROWS;
        // `end` is one past the thread's scalars, and counts from the lead's start.
        const u32 left = tile.column * HALVED_SCALARS, end = 2 * left + 4 * (threadIdx.x + 1);
        const auto row = [&](int j) { return reinterpret_cast<const T*>(row_of(params.src, mirrored(2 * top - 2 + j, params.sides[1]))); };
        await_previous_kernel();

        if (end < params.src.scalars + 2 * LEAD + 4 && threadIdx.x < (2 * HALVED_SCALARS + 2 * LEAD) / 4) {
            Quad lines[LINES];
            const bool is_whole = end >= LEAD + 4 && end - LEAD <= params.src.scalars && (u32(u64(params.src.data)) | params.src.step) % sizeof(Quad) == 0;
            if (is_whole && top > 0 && 2 * top - 2 <= params.sides[1] - LINES) {
                const T* first = reinterpret_cast<const T*>(row_of(params.src, 2 * top - 2)) + (end - LEAD - 4);
#pragma unroll
                for (int j = 0; j < LINES; ++j) lines[j] = Quad::read_aligned(advanced(first, j, params.src.step));
            } else if (is_whole) {
#pragma unroll
                for (int j = 0; j < LINES; ++j) lines[j] = Quad::read_aligned(row(j) + (end - LEAD - 4));
            } else {
                u32 columns[4];
#pragma unroll
                for (int i = 0; i < 4; ++i) {
                    // Raised by whole pixels, so that it is not negative.
                    const u32 raised = 4 * threadIdx.x + i + LEAD * (channels - 1), pixel = quotient(raised, params.channels);
                    columns[i] = mirrored(quotient(2 * left, params.channels) + pixel - LEAD, params.sides[0]) * channels + (raised - pixel * channels);
                }
#pragma unroll
                for (int j = 0; j < LINES; ++j) lines[j] = Quad::of_scalars([&](int i) { return row(j)[columns[i]]; });
            }
#pragma unroll
            for (int r = 0; r < OCTAVE_ROWS; r += KEPT_ROWS) sums[r / KEPT_ROWS][threadIdx.x] = sum_down(lines + 2 * r);
        }
        __syncthreads();

        const i32 rows = (u32(params.sides[1]) + 1) / 2 - top;
#pragma unroll
        for (u32 turn = 0; turn < HALVED_SCALARS; turn += OCTAVE_THREADS) {
            const u32 x = turn + threadIdx.x;
            if (x >= HALVED_SCALARS || left + x >= params.dst.scalars) break;
            const Kept* centre = reinterpret_cast<const Kept*>(sums) + LEAD + x + quotient(x, params.channels) * channels;
            T* to = reinterpret_cast<T*>(row_of(params.dst, top)) + (left + x);
            T means[OCTAVE_ROWS];
#pragma unroll
            for (int r = 0; r < OCTAVE_ROWS; ++r) {
                const auto tap = [&](int i) { return centre[r / KEPT_ROWS * 4 * OCTAVE_THREADS + i * channels]; };
                const Kept sum = B::five(tap(-2), tap(-1), tap(0), tap(1), tap(2));
                if constexpr (sizeof(T) == 1) means[r] = B::byte_means(sum) >> (8 + r % 2 * 16);
                else means[r] = B::template mean<8>(sum);
            }
#pragma unroll
            for (int r = 0; r < OCTAVE_ROWS; ++r)
                if (r < rows) *advanced(to, r, params.dst.step) = means[r];
        }
    }
};

// A thread makes a word of each of a tile's rows. It sums along each source row once, and then down.
template <class T>
struct PyrUp {
    using B = Binomial<T>;
    // Bytes keep two sums in a word, each four times over.
    using Sum = std::conditional_t<sizeof(T) == 1, u32, typename B::Sum>;
    static constexpr int N = 4 / sizeof(T), SUMS = sizeof(T) == 1 ? 2 : N, LINES = OCTAVE_ROWS + 2;

    static DEVICE i32 bordered(i32 i, i32 size) { return min(abs(i), size - 1); }

    // An output that lies on `b`, or else between `b` and `c`.
    static DEVICE Sum phase(bool is_between, Sum a, Sum b, Sum c, Sum unit = 1) {
        if constexpr (sizeof(T) < 4) return a * (is_between ? 0 : unit) + b * (is_between ? 4 * unit : 6 * unit) + c * (is_between ? 4 * unit : unit);
        else return is_between ? (b + c) * 4 : (a + c) + b * 6;
    }

    static DEVICE void run(const OctaveParams& params) {
        const Tile tile(params.grid, blockIdx.x);
        const u32 x = (tile.column * OCTAVE_THREADS + threadIdx.x) * N, channels = params.channels.value;
        const i32 top = tile.row * OCTAVE_ROWS;
        await_previous_kernel();
        if (x >= params.dst.scalars) return;

        Sum sums[LINES][SUMS];
#pragma unroll
        for (int i = 0; i < N; ++i) {
            const u32 scalar = min(x + i, params.dst.scalars - 1), pixel = quotient(scalar, params.channels);
            const auto column = [&](int tap) { return reinterpret_cast<const T*>(params.src.data) + (bordered(i32(pixel / 2) + tap, params.sides[0]) * channels + (scalar - pixel * channels)); };
            const T* const columns[3] = {column(-1), column(0), column(1)};
#pragma unroll
            for (int j = 0; j < LINES; ++j) {
                const auto tap = [&](int k) { return Sum(*advanced(columns[k], bordered(top - 1 + j, params.sides[1]), params.src.step)); };
                if constexpr (sizeof(T) == 1) sums[j][i / 2] = (i % 2 ? sums[j][i / 2] : 0) + phase(pixel % 2, tap(0), tap(1), tap(2), 4 << i % 2 * 16);
                else sums[j][i] = phase(pixel % 2, tap(0), tap(1), tap(2));
            }
        }
        const bool is_word = x + N <= params.dst.scalars && (u32(u64(params.dst.data)) | params.dst.step) % 4 == 0;
        T* to = reinterpret_cast<T*>(row_of(params.dst, 2 * top)) + x;
#pragma unroll
        for (int r = 0; r < 2 * OCTAVE_ROWS; ++r, to = advanced(to, 1, params.dst.step)) {
            if (top + r / 2 >= params.sides[1]) break;
            const auto sum = [&](int i) { return phase(r % 2, sums[r / 2][i], sums[r / 2 + 1][i], sums[r / 2 + 2][i]); };
            Chunk<T, N> word;
            if constexpr (sizeof(T) == 1) word.words[0] = __byte_perm(B::byte_means(sum(0)), B::byte_means(sum(1)), 0x7531);
            else word = Chunk<T, N>::of_scalars([&](int i) { return B::template mean<6>(sum(i)); });
            if (is_word) {
                word.write_aligned(to);
            } else {
#pragma unroll
                for (int i = 0; i < N; ++i)
                    if (x + i < params.dst.scalars) to[i] = word.scalar(i);
            }
        }
    }
};
