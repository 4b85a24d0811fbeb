// Integral images, in bands of rows. Twin of integral/.
//
// Two small kernels find each column's sum above each band, and keep it in the band's own first output
// rows, so there is no scratch memory. The third then writes each output once. Sums are exact integers.
#pragma once

#include <base/chunk.cuh>
#include <base/compensated.cuh>
#include <declared/statistics/integral.cuh>

template <class Out>
struct Bands {
    // 32-bit outputs wrap, so their sums may.
    using Sum = std::conditional_t<std::is_integral_v<Out>, u32, u64>;
    using Word = std::conditional_t<sizeof(Out) == 4, u32, u64>;
    static constexpr bool TWO_ROWS = sizeof(Sum) > sizeof(Out);
    using Pixels = Chunk<u8, INTEGRAL_RUN>;

    static DEVICE Word& word(const IntegralParams& params, u32 band, u32 row, u32 x) {
        return reinterpret_cast<Word*>(row_of(params.dst, band * params.band_rows + row))[x];
    }

    static DEVICE Sum load_carry(const IntegralParams& params, u32 band, u32 x) {
        if constexpr (TWO_ROWS) return word(params, band, 0, x) | Sum(word(params, band, 1, x)) << 32;
        else return word(params, band, 0, x);
    }

    static DEVICE void store_carry(const IntegralParams& params, u32 band, u32 x, Sum sum) {
        word(params, band, 0, x) = Word(sum);
        if constexpr (TWO_ROWS) word(params, band, 1, x) = sum >> 32;
    }

    // Zeros from row `end` on.
    static DEVICE Pixels load(const IntegralParams& params, u32 x, u32 y, u32 end) {
        return y < end && x < params.src.scalars ? Pixels::load(row_of(params.src, y), params.src.scalars, x) : Pixels{};
    }

    template <class Total>
    static DEVICE void add(const IntegralParams& params, Total (&columns)[INTEGRAL_RUN], const Pixels& pixels) {
#pragma unroll
        for (int i = 0; i < INTEGRAL_RUN; ++i) columns[i] += pixels[i] * (params.summand == Summand::Square ? u32(pixels[i]) : 1);
    }
};

// Leaves each band's column sums in the next band.
template <class Out>
struct SumBandColumns : Bands<Out> {
    using B = Bands<Out>;

    static DEVICE void run(const IntegralParams& params) {
        constexpr int BATCH = 18;
        const u32 band = blockIdx.x, top = band * params.band_rows, end = top + params.band_rows;
        await_previous_kernel();
        for (u32 x = threadIdx.x * INTEGRAL_RUN; x < params.src.scalars; x += blockDim.x * INTEGRAL_RUN) {
            u32 columns[INTEGRAL_RUN] = {};
            for (u32 y = top; y < end; y += BATCH) {
                typename B::Pixels rows[BATCH];
#pragma unroll
                for (int i = 0; i < BATCH; ++i) rows[i] = B::load(params, x, y + i, end);
#pragma unroll
                for (const auto& row : rows) B::add(params, columns, row);
            }
#pragma unroll
            for (int i = 0; i < INTEGRAL_RUN; ++i)
                if (x + i < params.src.scalars) B::store_carry(params, band + 1, x + i, columns[i]);
        }
    }
};

// Makes those sums cumulative. A block takes a warp's width of columns, and each warp a share of the bands.
// For a small image it makes the sums too, which spares a launch.
template <class Out>
struct ScanBands : Bands<Out> {
    using B = Bands<Out>;

    static DEVICE u32 column_sum(const IntegralParams& params, u32 band, u32 x) {
        u32 sum = 0;
#pragma unroll
        for (int r = 0; r < INTEGRAL_SHORTEST; ++r) {
            const u32 pixel = row_of(params.src, band * INTEGRAL_SHORTEST + r)[x];
            sum += pixel * (params.summand == Summand::Square ? pixel : 1);
        }
        return sum;
    }

    static DEVICE void run(const IntegralParams& params) {
        constexpr int WARPS = INTEGRAL_THREADS / WARP, BATCH = INTEGRAL_SCANNED / WARPS;
        __shared__ typename B::Sum shares[WARPS][WARP];
        const u32 x = blockIdx.x * WARP + lane_id(), warp = threadIdx.x / WARP;
        typename B::Sum above = 0;
        await_previous_kernel();
        for (u32 first = 1 + warp * BATCH; first - warp * BATCH < params.bands; first += WARPS * BATCH) {
            const u32 end = x < params.src.scalars ? params.bands : 0;
            typename B::Sum sums[BATCH], sum = 0;
            if (params.summed || first >= end) {
#pragma unroll
                for (int i = 0; i < BATCH; ++i) sums[i] = first + i < end ? B::load_carry(params, first + i, x) : 0;
            } else {
                // Without branches, all the loads are in flight together. What lies past the last band is never stored.
#pragma unroll
                for (int i = 0; i < BATCH; ++i) sums[i] = column_sum(params, min(first + i, end - 1) - 1, x);
            }
#pragma unroll
            for (auto& each : sums) each = sum += each;
            shares[warp][lane_id()] = sum;
            __syncthreads();
            if (first < end) {
#pragma unroll
                for (int other = 0; other < WARPS; ++other) {
                    if (other == warp) sum = above;
                    above += shares[other][lane_id()];
                }
            }
            __syncthreads();
#pragma unroll
            for (int i = 0; i < BATCH; ++i)
                if (first + i < end) B::store_carry(params, first + i, x, sum + sums[i]);
        }
    }
};

template <class Sum>
DEVICE Sum scan_warp(Sum sum) {
#pragma unroll
    for (int distance = 1; distance < WARP; distance *= 2) {
        const Sum other = __shfl_up_sync(ALL_LANES, sum, distance);
        if (lane_id() >= distance) sum += other;
    }
    return sum;
}

// A block takes a band. Its threads carry column sums downwards, and scan them along each row.
template <class Out>
struct IntegrateBands : Bands<Out> {
    using B = Bands<Out>;
    using Sum = typename B::Sum;
    static constexpr int BATCH = 6;

    static DEVICE void run(const IntegralParams& params) {
        // The sum to the left of each warp, and of each strip of a row that is wider than the block.
        __shared__ Sum before_warp[2][BATCH][WARP], before_strip[INTEGRAL_TALLEST + 1];
        const u32 band = blockIdx.x, top = band * params.band_rows, warp = threadIdx.x / WARP, warps = blockDim.x / WARP;
        const u32 end = band + 1 < params.bands ? top + params.band_rows : params.height + 1;
        u32 turn = 0;
        await_previous_kernel();
        for (u32 left = 0; left < params.dst.scalars; left += blockDim.x * INTEGRAL_RUN) {
            const u32 x = left + threadIdx.x * INTEGRAL_RUN;
            Sum columns[INTEGRAL_RUN];
#pragma unroll
            for (int i = 0; i < INTEGRAL_RUN; ++i) columns[i] = band && x + i < params.src.scalars ? B::load_carry(params, band, x + i) : 0;
            typename B::Pixels rows[BATCH], next[BATCH];
#pragma unroll
            for (int r = 0; r < BATCH; ++r) next[r] = B::load(params, x, top + r, end - 1);

            for (u32 y = top; y < end; y += BATCH, turn ^= 1) {
                Sum before[BATCH], own = columns[0] + columns[1] + columns[2] + columns[3];
#pragma unroll
                for (int r = 0; r < BATCH; ++r) {
                    rows[r] = next[r], next[r] = B::load(params, x, y + BATCH + r, end - 1);
                    const Sum through = scan_warp(own);
                    if (lane_id() == WARP - 1) before_warp[turn][r][warp] = through;
                    before[r] = through - own;
                    own += __dp4a(rows[r].words[0], params.summand == Summand::Square ? rows[r].words[0] : 0x01010101u, 0u);
                }
                __syncthreads();
                for (u32 r = warp; r < BATCH && y + r < end; r += warps) {
                    const Sum total = lane_id() < warps ? before_warp[turn][r][lane_id()] : 0;
                    const Sum through = scan_warp(total + (left && lane_id() == 0 ? before_strip[y + r - top] : 0));
                    before_warp[turn][r][lane_id()] = through - total;
                    __syncwarp();
                    if (lane_id() == WARP - 1) before_strip[y + r - top] = through;
                }
                __syncthreads();
#pragma unroll
                for (int r = 0; r < BATCH; ++r) {
                    if (y + r < end) store(params, x, y + r, before_warp[turn][r][warp] + before[r], columns);
                    B::add(params, columns, rows[r]);
                }
            }
        }
    }

    static DEVICE void store(const IntegralParams& params, u32 x, u32 y, Sum sum, const Sum (&columns)[INTEGRAL_RUN]) {
        struct alignas(16) Run {
            Out values[INTEGRAL_RUN];
        } run;
        // An integer below 2^48 is two exact f32s, whose sum is rounded once. That needs no f64.
        const Sum last = sum + columns[0] + columns[1] + columns[2];
        if (!HAS_FAST_F64 && std::is_same_v<Out, f32> && bit_cast<u64>(params.start) == 0 && u64(last) >> 48 == 0) {
#pragma unroll
            for (int i = 0; i < INTEGRAL_RUN; sum += columns[i++]) run.values[i] = fmaf(u32(sum >> 24), 0x1p24f, u32(sum) & 0xffffff);
        } else {
#pragma unroll
            for (int i = 0; i < INTEGRAL_RUN; sum += columns[i++]) {
                if constexpr (std::is_integral_v<Out>) run.values[i] = sum + u32(i32(params.start));
                else run.values[i] = f64(sum) + params.start;
            }
        }
        Out* address = reinterpret_cast<Out*>(row_of(params.dst, y)) + x;
        if (x + INTEGRAL_RUN <= params.dst.scalars && u64(address) % alignof(Run) == 0) {
            *reinterpret_cast<Run*>(address) = run;
            return;
        }
#pragma unroll
        for (int i = 0; i < INTEGRAL_RUN; ++i)
            if (x + i < params.dst.scalars) address[i] = run.values[i];
    }
};
