// Contrast-limited adaptive histogram equalisation. Twin of clahe/.
#pragma once

#include <base/border.cuh>
#include <declared/statistics/clahe.cuh>

#include "block_sums.cuh"
#include "pass.cuh"

template <class T>
constexpr u32 BINS = 1 << 8 * sizeof(T);
// Blocks for a tile, if each has only some of the bins.
template <class T>
constexpr u32 PARTS = (BINS<T> + CLAHE_COUNTERS - 1) / CLAHE_COUNTERS;

// The bins that each thread of such a block finishes.
constexpr int OWN_BINS = CLAHE_COUNTERS / CLAHE_COUNT_THREADS;
using BinSums = Chunk<u32, OWN_BINS>;

// A bin's entry, from the clipped counts up to and with its own, and from all that were `kept`.
template <class T>
DEVICE T table_entry(const ClaheTerms& terms, u32 bin, u32 sum, u32 kept) {
    const u32 excess = terms.across.length * terms.down.length - kept, rest = excess % BINS<T>;
    sum += excess / BINS<T> * (bin + 1) + min(rest, bin / (BINS<T> / max(rest, 1)) + 1);
    return saturate_cast<T>(f32(sum) * terms.scale);
}

// All threads of a block call it, with the count of the byte that is their index, or 0 if there is none.
DEVICE void make_byte_table(const ClaheParams& params, u32 tile, u32 count) {
    const u32 bin = threadIdx.x, kept = min(count, params.terms.limit);
    const BlockSums<u32> sums = sum_across_block(kept);
    if (bin < BINS<u8>) global(params.tables)[u64(tile) * BINS<u8> + bin] = table_entry<u8>(params.terms, bin, sums.before + kept, sums.all);
}

// Of bytes, a block counts its part of a tile's pixels, with a copy of each counter for each lane. Of wider values, it counts
// those in its part of the bins.
template <class T>
struct CountTiles {
    static constexpr int N = CLAHE_CHUNK_BYTES / sizeof(T), UNROLL = 4;
    static constexpr bool IS_WIDE = PARTS<T> > 1;

    static DEVICE void run(const ClaheParams& params) {
        __shared__ alignas(16) u32 counters[CLAHE_COUNTERS + WARP];
        const ClaheTerms& terms = params.terms;
        const u32 tile = blockIdx.x / params.parts, part = blockIdx.x % params.parts, lowest = part * CLAHE_COUNTERS;
        BinSums{}.write_aligned(counters + threadIdx.x * OWN_BINS);
        __syncthreads();
        await_previous_kernel();
        each_pixel(params, tile, IS_WIDE ? 0 : part, IS_WIDE ? 1 : params.parts, [&](u32 value) {
            if constexpr (!IS_WIDE) atomicAdd(&counters[value * WARP + lane_id()], 1);
            else if (value - lowest < CLAHE_COUNTERS) atomicAdd(&counters[value - lowest], 1);
        });
        __syncthreads();

        u32 sum = 0;
        if constexpr (IS_WIDE) {
            BinSums sums = BinSums::read_aligned(counters + threadIdx.x * OWN_BINS);
#pragma unroll
            for (u32& count : sums.words) count = sum += min(count, terms.limit);
            const u32 before = sum_across_block(sum).before;
#pragma unroll
            for (u32& count : sums.words) count += before;
            sums.write_aligned(global(params.sums) + (u64(blockIdx.x) * CLAHE_COUNT_THREADS + threadIdx.x) * sizeof sums);
        } else {
            const u32 bin = threadIdx.x;
            // Each lane starts at another copy, and so in another bank.
#pragma unroll 8
            for (u32 i = 0; i < WARP && bin < BINS<T>; ++i) sum += counters[bin * WARP + (bin + i) % WARP];
            if (params.parts == 1) make_byte_table(params, tile, sum);
            else if (bin < BINS<T>) reinterpret_cast<u32*>(global(params.sums))[blockIdx.x * BINS<T> + bin] = sum;
        }
    }

    static DEVICE void each_pixel(const ClaheParams& params, u32 tile, u32 part, u32 parts, auto visit) {
        const u32 thread = part * CLAHE_COUNT_THREADS + threadIdx.x, threads = parts * CLAHE_COUNT_THREADS;
        const ClaheAxis &across = params.terms.across, &down = params.terms.down;
        const u32 left = tile % across.tiles * across.length, top = tile / across.tiles * down.length;
        const u32 right = min(left + across.length, max(across.pixels, left)), chunks = params.chunks.value * down.length;
        const auto row = [&](u32 y) { return row_of(params.src, border_index(top + y, down.pixels, Border::Mirror)); };
        for (u32 first = thread; first < chunks; first += UNROLL * threads) {
            Chunk<T, N> pixels[UNROLL] = {};
            u32 xs[UNROLL];
#pragma unroll
            for (int u = 0; u < UNROLL; ++u) {
                const u32 chunk = first + u * threads, y = quotient(chunk, params.chunks);
                xs[u] = chunk < chunks ? (left / N + chunk - y * params.chunks.value) * N : right;
                if (xs[u] < right) pixels[u] = Chunk<T, N>::load(row(y), across.pixels, xs[u]);
            }
#pragma unroll
            for (int u = 0; u < UNROLL; ++u) {
                if (xs[u] >= right) continue;
                // A value that has no bin stands for the pixels of other tiles.
                const bool is_whole = xs[u] >= left && xs[u] + N <= right;
                if (__all_sync(__activemask(), is_whole)) {
#pragma unroll
                    for (int i = 0; i < N; ++i) visit(pixels[u].scalar(i));
                } else {
#pragma unroll
                    for (int i = 0; i < N; ++i) visit(xs[u] + i - left < right - left ? pixels[u].scalar(i) : BINS<T>);
                }
            }
        }
        const u32 beyond = left + across.length - right;
        for (u32 i = thread; i < beyond * down.length; i += threads)
            visit(reinterpret_cast<const T*>(row(i / beyond))[border_index(right + i % beyond, across.pixels, Border::Mirror)]);
    }
};

template <class T>
struct JoinTileParts;

template <>
struct JoinTileParts<u8> {
    static DEVICE void run(const ClaheParams& params) {
        const u32* counts = reinterpret_cast<const u32*>(global(params.sums)) + blockIdx.x * params.parts * BINS<u8> + threadIdx.x;
        u32 count = 0;
        await_previous_kernel();
#pragma unroll 8
        for (u32 part = 0; part < params.parts; ++part) count += counts[part * BINS<u8>];
        make_byte_table(params, blockIdx.x, count);
    }
};

template <>
struct JoinTileParts<u16> {
    static DEVICE void run(const ClaheParams& params) {
        const u32 part = blockIdx.x % PARTS<u16>, first = part * CLAHE_COUNTERS + threadIdx.x * OWN_BINS;
        const u64 tile_start = u64(blockIdx.x / PARTS<u16>) * BINS<u16>;
        const u32* sums = reinterpret_cast<const u32*>(global(params.sums)) + tile_start;
        await_previous_kernel();
        const BinSums own = BinSums::read_aligned(sums + first);
        u32 before = 0, kept = 0;
#pragma unroll
        for (u32 other = 0; other < PARTS<u16>; ++other) {
            if (other == part) before = kept;
            kept += sums[(other + 1) * CLAHE_COUNTERS - 1];
        }
        const auto entry = [&](int i) { return table_entry<u16>(params.terms, first + i, before + own.words[i], kept); };
        Chunk<u16, OWN_BINS>::of_units(entry).write_aligned(reinterpret_cast<u16*>(global(params.tables)) + tile_start + first);
    }
};

// A cell along one axis, and one of its patches.
struct CellSpan {
    // `start` is where `begin` would be, if the image went on before its first pixel.
    i32 start, begin, end;
    u32 before, after, patch;
    f32 offset, inverse;

    DEVICE CellSpan(const ClaheAxis& axis, const Divisor& patches, u32 index) {
        const u32 cell = quotient(index, patches);
        start = cell * axis.length - axis.length / 2, begin = max(start, 0), end = min(start + i32(axis.length), i32(axis.pixels));
        before = max(cell, 1) - 1, after = min(cell, axis.tiles - 1), patch = index - cell * patches.value;
        offset = axis.length % 2 ? 0.5f : 0, inverse = axis.inverse;
    }

    // The share of the tile after.
    DEVICE f32 weight(i32 pixel) const { return (f32(pixel - start) + offset) * inverse; }
};

// A thread keeps to a run of columns. For bytes, the four tables' entries are one word in shared memory.
template <class T>
struct BlendCells {
    static constexpr int WARPS = CLAHE_BLEND_THREADS / WARP, ROWS = CLAHE_PATCH_ROWS / WARPS;
    using Run = Chunk<T, CLAHE_RUN>;

    static DEVICE void run(const ClaheParams& params) {
        static_assert(CLAHE_BLEND_THREADS == BINS<u8>, "each thread joins one value's entries");
        __shared__ u32 of_bytes[BINS<u8>];
        const u32 patch_row = quotient(blockIdx.x, params.row_patches);
        const CellSpan columns(params.terms.across, params.patches[0], blockIdx.x - patch_row * params.row_patches.value);
        const CellSpan rows(params.terms.down, params.patches[1], patch_row);
        const i32 skew = (u32(u64(params.dst.data)) / sizeof(T) + columns.begin) % CLAHE_RUN;
        const i32 left = columns.begin - skew + columns.patch * WARP * CLAHE_RUN, top = rows.begin + rows.patch * CLAHE_PATCH_ROWS;
        const i32 x = left + lane_id() * CLAHE_RUN, first_row = top + threadIdx.x / WARP;
        const auto table = [&](u32 row, u32 column) {
            return reinterpret_cast<const T*>(global(params.tables)) + u64(row * params.terms.across.tiles + column) * BINS<T>;
        };
        const T* corners[] = {table(rows.before, columns.before), table(rows.before, columns.after), table(rows.after, columns.before), table(rows.after, columns.after)};
        const auto entries = [&](u32 value) { return Chunk<T, 4>::of_units([&](int i) { return corners[i][value]; }); };
        await_previous_kernel();
        if (max(left, columns.begin) >= columns.end || top >= rows.end) return;

        Run runs[ROWS] = {};
#pragma unroll
        for (int r = 0; r < ROWS; ++r)
            if (x < columns.end && first_row + r * WARPS < rows.end) runs[r] = Run::load(row_of(params.src, first_row + r * WARPS), params.src.scalars, x);
        if constexpr (sizeof(T) == 1) {
            of_bytes[threadIdx.x] = entries(threadIdx.x).words[0];
            __syncthreads();
        }
        f32 weights[CLAHE_RUN];
#pragma unroll
        for (int i = 0; i < CLAHE_RUN; ++i) weights[i] = columns.weight(x + i);
#pragma unroll
        for (int r = 0; r < ROWS; ++r) {
            const i32 y = first_row + r * WARPS;
            if (x >= columns.end || y >= rows.end) return;
            const f32 down = rows.weight(y);
            const auto blended = [&](int i) {
                Chunk<T, 4> four;
                if constexpr (sizeof(T) == 1) four.words[0] = of_bytes[runs[r].scalar(i)];
                else four = entries(runs[r].scalar(i));
                // In the last bits of 2^23, an entry needs no conversion, and adding 2^23 rounds the blend into them.
                const auto raised = [&](int corner) {
                    return __uint_as_float(__byte_perm(four.words[corner * sizeof(T) / 4], 0x4b000000, sizeof(T) == 1 ? 0x7440 + corner : 0x7410 + corner % 2 * 0x22));
                };
                const auto across = [&](int first) { return (raised(first) - 0x1p23f) + (raised(first + 1) - raised(first)) * weights[i]; };
                const f32 above = across(0), below = across(2);
                return T(__float_as_uint(above + (below - above) * down + 0x1p23f));
            };
            store_within(Run::of_units(blended), row_of(params.dst, y), x, columns.begin, columns.end);
        }
    }
};
