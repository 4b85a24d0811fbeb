// A source whose pixels are used as they lie.
//
// A source has `column(x)` and `row(y)`, which do what addressing they can ahead of `pixel(row, column)` and
// `prefetch(row, column)`. One of bytes may also have `runs(rows, x)`, for runs within its `word_columns()`.
#pragma once

#include "channels.cuh"

// The first C scalars of each pixel.
template <class T, int C>
struct Interleaved {
    using Row = const T*;
    using Column = u32;

    const u8* data;
    i32 step, height;
    // Scalars from one pixel to the next, and in a row.
    u32 stride, scalars;
    // The first pixel that is resized.
    i32 left = 0, top = 0;

    DEVICE Column column(i32 x) const { return u32(left + x) * stride; }
    DEVICE Row row(i32 y) const { return advanced(reinterpret_cast<const T*>(data), top + y, step); }
    DEVICE void prefetch(Row row, Column column) const { ::prefetch(row + column); }

    // Whether the rows from `first` to `last` have others on both sides, with nothing between.
    DEVICE bool adjoin(i32 first, i32 last) const { return step == scalars * sizeof(T) && top + first > 0 && top + last < height - 1; }

    DEVICE Channels<T, C> pixel(Row row, Column column) const {
        return Channels<T, C>::of([&](int c) { return global(row + column)[c]; });
    }
};
