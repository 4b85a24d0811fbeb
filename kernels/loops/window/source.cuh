// A window filter's source with its border, its taps, and a block's place in the output.
#pragma once

#include <base/border.cuh>
#include <base/chunk.cuh>
#include "words.cuh"

// The parameter of a kernel whose catalog row is `with Terms`.
template <class Terms>
using WindowParamsWith = WithSettings<WindowParams, Terms>;

// The first output of the block's tile, in the units of the axes' `tile`.
struct Place {
    i32 x, y;

    DEVICE explicit Place(const WindowParams& params) {
        const i32 row = quotient(blockIdx.x, params.tiles_across);
        x = (blockIdx.x - row * params.tiles_across.value) * params.x.tile - params.x.lead;
        y = row * params.y.tile - params.y.lead;
    }
};

DEVICE i32 channel_count(const WindowParams& params) { return params.channels.value; }

DEVICE i32 channel_of(const WindowParams& params, u32 scalar) { return scalar - quotient(scalar, params.channels) * params.channels.value; }

// One instruction, where the compiler would spread a 64-bit product over several.
template <class Byte>
DEVICE Byte* rows_below(Byte* top, i32 rows, i32 step) {
    Byte* address;
    asm("mad.wide.s32 %0, %1, %2, %3;" : "=l"(address) : "r"(rows), "r"(step), "l"(top));
    return global(address);
}

// Positions that no window covers stand for the nearest that one does, so nothing else is read.
DEVICE i32 covered(const WindowAxis& axis, i32 i) { return min(max(i, axis.start), axis.last); }

// One column of the source's scalars.
template <class T>
struct SourceColumn {
    using Scalar = Bits<sizeof(T)>;
    const u8* top;
    Scalar constant;
    bool is_constant;

    SourceColumn() = default;

    // `scalar` counts from the start of the first output's window.
    DEVICE SourceColumn(const WindowParams& params, i32 scalar) {
        const i32 pixel = quotient(max(scalar, 0), params.channels), channel = max(scalar, 0) - pixel * channel_count(params);
        const i32 x = min(params.x.start + pixel, params.x.last);
        top = params.src.data + u64(u32(border_index(x, params.x.size, params.border) * channel_count(params) + channel)) * sizeof(T);
        constant = params.border_bits[channel];
        is_constant = params.border == Border::Constant && !is_inside(x, params.x.size);
    }

    // `row` is within the image.
    DEVICE Scalar load(const WindowParams& params, i32 row) const { return *reinterpret_cast<const Scalar*>(rows_below(top, row, params.src.step)); }

    // `row` counts from the top of the first output's window.
    DEVICE Scalar at(const WindowParams& params, i32 row) const {
        const i32 y = covered(params.y, params.y.start + row);
        if (is_constant || (params.border == Border::Constant && !is_inside(y, params.y.size))) return constant;
        return load(params, border_index(y, params.y.size, params.border));
    }
};

// Tap `index` of `count`, in order of rising source position.
template <class K>
DEVICE K tap_at(const WindowTaps& taps, int index, int count) {
    if (taps.reversed) index = count - 1 - index;
    if constexpr (sizeof(K) == 4) {
        if (!taps.table) return bit_cast<K>(taps.values[index]);
    }
    return global(reinterpret_cast<const K*>(taps.table))[index];
}

template <class K>
DEVICE K tap_at(const WindowParams& params, int column, int row) {
    return tap_at<K>(params.taps[0], row * params.x.window + column, params.x.window * params.y.window);
}

// The channel, counted from scalar `x` of a row, that is alpha.
DEVICE u32 alpha_from(i32 x) { return (3 - x) & 3; }

// Whole words of scalars from `x` on, with the alpha of `old`.
template <class D, class B>
DEVICE B with_old_alpha(B bits, B old, i32 x) {
    using Words = Many<u32, sizeof(B) / 4>;
    Words words = bit_cast<Words>(bits);
    restore_alpha<sizeof(D)>(words.at, bit_cast<Words>(old).at, alpha_from(x));
    return bit_cast<B>(words);
}

// Stores those of the N scalars from `x` on that lie from `begin` up to `end`. Few threads get here.
template <class Scalar, int N>
static __device__ __noinline__ void store_some(u8* address, Bits<N * sizeof(Scalar)> bits, i32 x, i32 begin, i32 end, bool keep_alpha) {
#pragma unroll
    for (int i = 0; i < N; ++i) {
        if (x + i >= begin && x + i < end && !(keep_alpha && ((x + i) & 3) == 3))
            reinterpret_cast<Scalar*>(global(address))[i] = bits >> 8 * sizeof(Scalar) * i;
    }
}

// Stores N scalars from `x` on, in each of the rows from `y` on, as far as the output reaches.
template <class D, int N, int ROWS>
DEVICE void store_rows(const WindowParams& params, i32 x, i32 y, Many<Bits<N * sizeof(D)>, ROWS> results) {
    using B = Bits<N * sizeof(D)>;
    const i32 end = params.dst.scalars, rows = params.y.outputs - y;
    if (x >= end || x + N <= 0 || (N == 1 && params.keep_alpha && (x & 3) == 3)) return;
    u8* first = row_of(params.dst, y) + i64(x) * i64(sizeof(D));
    const auto address = [&](int r) { return rows_below(first, r, params.dst.step); };
    const bool whole = N == 1 || (x >= 0 && x + N <= end && (u32(u64(first)) | params.dst.step) % sizeof(B) == 0);
    const bool merges = N > 1 && params.keep_alpha;
    if (whole && rows >= ROWS) {
        if (merges) {
            // All loads come before any use, so that their waits overlap.
            const auto old = many<ROWS>([&](int r) { return *reinterpret_cast<const B*>(address(r)); });
            results = many<ROWS>([&](int r) { return with_old_alpha<D>(results[r], old[r], x); });
        }
#pragma unroll
        for (int r = 0; r < ROWS; ++r, first += params.dst.step) *reinterpret_cast<B*>(global(first)) = results[r];
    } else if (whole && !merges) {
#pragma unroll
        for (int r = 0; r < ROWS; ++r)
            if (r < rows) *reinterpret_cast<B*>(address(r)) = results[r];
    } else {
#pragma unroll
        for (int r = 0; r < ROWS; ++r)
            if (r < rows) store_some<Bits<sizeof(D)>, N>(address(r), results[r], x, 0, end, params.keep_alpha);
    }
}
