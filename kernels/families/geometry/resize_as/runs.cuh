// Loads runs of pixels for the tensor cores, by words where a row holds them.
#pragma once

#include "channels.cuh"
#include "tables.cuh"

// FIRST_RUN pixels of each of two rows, with a pair of words for each channel.
template <int C>
struct Runs {
    uint2 rows[2][C];
};

// The columns that may be loaded by words, since the words that cover them lie within each row.
struct WordColumns {
    i32 begin, end;

    // For rows of `width` pixels in `row_bytes`. Three bytes are at most `slack` pixels.
    static DEVICE WordColumns of(const u8* data, i32 step, u32 row_bytes, i32 width, i32 slack) {
        const bool aligned = (u32(u64(data)) | u32(step)) % 4 == 0;
        return {aligned ? 0 : slack, aligned && row_bytes % 4 == 0 ? width : width - slack};
    }

    DEVICE WordColumns operator&(WordColumns other) const { return {max(begin, other.begin), min(end, other.end)}; }
    DEVICE WordColumns from(i32 origin) const { return {begin - origin, end - origin}; }
    DEVICE bool holds_run(i32 x) const { return x >= begin && x <= end - FIRST_RUN; }
};

// Bytes of two rows, at any addresses within their `WordColumns`.
template <int WORDS>
struct RowWords {
    u32 rows[2][WORDS];

    DEVICE RowWords(const u8* above, const u8* below) {
        const u8* from[] = {above, below};
        if (WORDS % 2 == 0 && (u32(u64(above)) | u32(u64(below))) % 8 == 0) {
#pragma unroll
            for (int i = 0; i < WORDS / 2 * 2; ++i) {
                const uint2 pair = reinterpret_cast<const uint2*>(from[i % 2])[i / 2];
                rows[i % 2][i / 2 * 2] = pair.x, rows[i % 2][i / 2 * 2 + 1] = pair.y;
            }
            return;
        }
        u32 words[2][WORDS + 1];
#pragma unroll
        for (int row = 0; row < 2; ++row) {
            const u32 offset = u32(u64(from[row])) % 4;
#pragma unroll
            for (int i = 0; i <= WORDS; ++i) words[row][i] = i < WORDS || offset ? reinterpret_cast<const u32*>(from[row] - offset)[i] : 0;
        }
#pragma unroll
        for (int i = 0; i < 2 * WORDS; ++i) rows[i % 2][i / 2] = __funnelshift_r(words[i % 2][i / 2], words[i % 2][i / 2 + 1], 8 * u32(u64(from[i % 2])));
    }
};

// Channel c of the four pixels of STRIDE bytes at `words`.
template <int STRIDE>
DEVICE u32 channel_of_four(const u32* words, int c) {
    if constexpr (STRIDE == 1) {
        return words[0];
    } else if constexpr (STRIDE == 3) {
        const u32 first = __byte_perm(words[0], words[1], 0x5241), last = __byte_perm(words[1], words[2], 0x6352);
        return c == 0 ? __byte_perm(words[0], last, 0x5430) : c == 1 ? __byte_perm(first, last, 0x7610) : __byte_perm(first, words[2], 0x7432);
    } else {
        const u32 pairs = c < 2 ? 0x5140 : 0x7362;
        return __byte_perm(__byte_perm(words[0], words[1], pairs), __byte_perm(words[2], words[3], pairs), c % 2 ? 0x7632 : 0x5410);
    }
}

// For any source and any place, a pixel at a time. With `down`, the runs go down two columns. Nothing is taken beyond `last`.
template <int C>
DEVICE Runs<C> gathered_runs(const auto& source, bool down, i32 start, i32 last, const i32 (&lines)[2]) {
    Runs<C> runs{};
#pragma unroll 1
    for (i32 half = 0; half < 2; ++half) {
#pragma unroll
        for (int line = 0; line < 2; ++line) {
            u32 words[C] = {};
#pragma unroll
            for (int i = 0; i < 4; ++i) {
                const i32 along = max(min(start + 4 * half + i, last), 0);
                const auto pixel = source.pixel(source.row(down ? along : lines[line]), source.column(down ? lines[line] : along));
#pragma unroll
                for (int c = 0; c < C; ++c) words[c] += u32(pixel[c]) << 8 * i;
            }
#pragma unroll
            for (int c = 0; c < C; ++c) runs.rows[line][c] = {runs.rows[line][c].y, words[c]};
        }
    }
    return runs;
}
