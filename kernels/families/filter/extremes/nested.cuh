// Extremes under a large mask, in the window loop.
#pragma once

#include "masked.cuh"

// A column of a part of the mask: a bit for each of its rows that counts, and its place in the tile.
struct alignas(8) MaskColumn {
    u32 rows, byte;
};

// Columns are taken from the fullest to the emptiest. While each has only rows that the one before has, as in a disc or a
// cross, they share one maximum along each source row, and a row of the mask joins the results after its last column.
// So such a mask costs its width plus its height.
template <class T>
struct LargestOfNested : Largest<T> {
    using Order = Ordered<T>;
    using Units = typename Order::Units;
    using Held = WindowTile<T, LargestOfNested::TILE>;
    static constexpr bool OWN_PARTS = true;
    static constexpr int ROWS = LargestOfNested::TILE / (TILE_THREADS / WARP);

    static DEVICE Units expand(const ExtremeParams&, Word<T> word) { return Order::expand(word); }

    // An empty one follows the last.
    static DEVICE MaskColumn* sorted() { return tap_table<MaskColumn, HALO<T> + 2>(); }

    static DEVICE void prepare(const ExtremeParams& params, const WindowPart& part) {
        u32* keys = tap_table<u32, HALO<T> + 1>();
        const int column = threadIdx.x;
        u32 rows = 0, key = 0;
        if (column < part.columns) {
#pragma unroll 4
            for (int row = 0; row < part.rows; ++row) rows |= u32(tap_at<u8>(params, part.left + column, part.top + row) != 0) << row;
            keys[column] = key = (__popc(rows) << WINDOW_BAND | rows) << 8 | column;
        }
        Held::finish_loading();
        if (column <= part.columns) {
            int rank = 0;
#pragma unroll 4
            for (int other = 0; other < part.columns; ++other) rank += keys[other] > key;
            sorted()[column < part.columns ? rank : column] = {rows, u32(column * channel_count(params) * sizeof(T))};
        }
        if (params.settings.flip) flip_tile(params.settings.flip, params.y.tile + part.rows - 1);
    }

    static DEVICE void flip_tile(u32 flip, int rows) {
        struct alignas(16) Words : Many<Word<T>, 16 / sizeof(Word<T>)> {};
#pragma unroll 2
        for (int i = threadIdx.x; i < rows * Held::PITCH / 16; i += TILE_THREADS) {
            Words words = reinterpret_cast<Words*>(Held::bytes())[i];
#pragma unroll
            for (Word<T>& word : words.at) word = Order::flipped(word, flip);
            reinterpret_cast<Words*>(Held::bytes())[i] = words;
        }
    }

    template <int WORDS, int RUN>
    static DEVICE void add_part(const ExtremeParams&, Units (&most)[WORDS][RUN], int byte, const WindowPart& part) {
#pragma unroll
        for (int w = 0; w < WORDS; ++w) {
            const int first = byte + w * WARP * sizeof(Word<T>);
            if (part.rows <= WINDOW_BAND / 2) add_columns<WINDOW_BAND / 2>(most[w], first, part.rows);
            else add_columns<WINDOW_BAND>(most[w], first, part.rows);
        }
    }

    template <int TALLEST, int RUN>
    static DEVICE void add_columns(Units (&most)[RUN], int byte, int height) {
        const auto larger = [](const Units& a, const Units& b) { return many<Order::UNITS>([&](int u) { return Order::larger(a[u], b[u]); }); };
        Many<Units, RUN + TALLEST - 1> along{};
        const MaskColumn* next = sorted();
        bool continues = false;
#pragma unroll 1
        for (MaskColumn column = *next; column.rows;) {
            const typename Held::Reader reader(byte + column.byte);
            const auto each_row = [&](auto take) {
#pragma unroll
                for (int j = 0; j < RUN + TALLEST - 1; ++j) {
                    if (j == RUN - 1 + TALLEST * 3 / 4 - 1 && height < TALLEST * 3 / 4) break;
                    take(along[j], Order::expand(reader.word(j)));
                }
            };
            if (continues) each_row([&](Units& kept, const Units& value) { kept = larger(kept, value); });
            else each_row([](Units& kept, const Units& value) { kept = value; });
            const u32 rows = column.rows;
            column = *++next;
            continues = !(column.rows & ~rows);
            const u32 ending = __shfl_sync(ALL_LANES, continues ? rows & ~column.rows : rows, 0);
            if (!ending) continue;
#pragma unroll
            for (int k = 0; k < TALLEST; k += 2) {
                const auto join = [&](auto value_at) {
#pragma unroll
                    for (int r = 0; r < RUN; ++r) most[r] = larger(most[r], value_at(r + k));
                };
                if ((ending >> k & 3) == 0) continue;
                if ((ending >> k & 3) == 3) join([&](int j) { return larger(along[j], along[j + 1]); });
                else if (ending >> k & 1) join([&](int j) { return along[j]; });
                else join([&](int j) { return along[j + 1]; });
            }
        }
    }
};

template <class T>
using NestedMaximum = WindowLoop<LargestOfNested<T>>;
