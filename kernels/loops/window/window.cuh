// The window loop: every output takes each pixel of a two-dimensional window in turn.
//
// A thread has four scalars of a few rows. It walks down each column of the window with those rows in
// registers, so that a pixel which it reads serves them all. Terms come in bands of WINDOW_BAND rows,
// and column by column within a band, as on the CPU. A window too large for a tile refills it.
#pragma once

#include "tile.cuh"

// The piece of a window that one filling of the tile serves.
struct WindowPart {
    int left, top, columns, rows;
};

// What an operation has unless it says otherwise. Besides, it gives:
//   Tap, tap(params, column, row)     a place of the window, which is skipped unless `counts`
//   expand(params, word)              the units that a word's scalars are worked on in
//   start(params, unit), add(params, sum, unit, tap)
//   finish(params, sums, x)           the packed results of the word at scalar `x`
template <class Terms, class S, class D = S>
struct WindowOperation {
    using Params = WindowParamsWith<Terms>;
    using Source = S;
    using Output = D;
    // Output rows of a thread, and of a tile.
    static constexpr int ROWS = sizeof(S) == 8 ? 4 : 8;
    static constexpr int TILE = sizeof(S) == 1 ? 2 * TILE_ROWS : sizeof(S) == 8 ? TILE_ROWS / 2 : TILE_ROWS;
    // Whether `start` is given the output's own pixel.
    static constexpr bool CENTRED = false;
    // Whether it takes each filling of the tile as a whole, by `prepare(params, part)` while the tile loads, and then
    // `add_part(params, sums, byte, part)`. It then needs no `tap` or `add`.
    static constexpr bool OWN_PARTS = false;
    // Whether it can take fewer rows, for a small image.
    static constexpr bool LOW_TILES = true;

    // The whole block asks this before it does anything.
    static DEVICE bool is_wanted(const WindowParams&) { return true; }
    static DEVICE bool counts(auto tap) { return tap != 0; }

    static DEVICE auto expand(const WindowParams&, Word<S> word) {
        return many<PACK<S>>([&](int i) { return real_at<S>(word, i); });
    }
};

// One whose sums start from the output's own pixel. The host launches it `in_centred_windows`.
template <class Terms, class S>
struct CentredOperation : WindowOperation<Terms, S> {
    static constexpr bool CENTRED = true;
    static constexpr int ROWS = 4, TILE = TILE_ROWS;
};

template <class T>
constexpr int HALO = sizeof(T) == 8 ? TILE_HALO / 2 : TILE_HALO;

template <class T, int ROWS>
using WindowTile = Tile<T, TILE_WIDTH + HALO<T>, ROWS + WINDOW_BAND>;

// A thread's words of a row lie a warp's width apart.
template <class T>
constexpr int THREAD_WORDS = TILE_WIDTH / WARP / PACK<T>;

// An image that would occupy few multiprocessors has tiles whose threads take fewer rows.
constexpr int LOW_TILE_RUN = LOW_TILE_ROWS / (TILE_THREADS / WARP);

DEVICE bool has_low_tiles(const WindowParams& params) { return params.y.tile == LOW_TILE_ROWS; }

template <class Tap, int ENTRIES>
DEVICE Tap* tap_table() {
    __shared__ __align__(16) Tap table[ENTRIES];
    return table;
}

template <class Op, int ROWS = Op::ROWS>
struct WindowLoop {
    using Params = typename Op::Params;
    using T = typename Op::Source;
    using Tap = typename Op::Tap;
    using Source = WindowTile<T, Op::TILE>;
    using Units = decltype(Op::expand(std::declval<Params>(), 0));
    static constexpr int WORDS = THREAD_WORDS<T>, UNITS = sizeof(Units) / sizeof(Units{}.at[0]);
    using Sums = Many<decltype(Op::start(std::declval<Params>(), Units{}.at[0])), UNITS>;
    using Centres = Many<Word<T>, ROWS>;

    static DEVICE Tap* taps() { return tap_table<Tap, (HALO<T> + 1) * WINDOW_BAND>(); }

    static DEVICE void run(const Params& params) {
        await_previous_kernel();
        if (Op::is_wanted(params)) filter(params);
    }

    static DEVICE void filter(const Params& params) {
        if constexpr (ROWS > LOW_TILE_RUN && Op::LOW_TILES) {
            if (has_low_tiles(params)) return WindowLoop<Op, LOW_TILE_RUN>::filter(params);
        }
        const Place place(params);
        const bool refills = params.x.window > params.x.part || params.y.window > WINDOW_BAND;
        const int channels = channel_count(params), x = place.x + lane_id() * PACK<T>;
        int shift = -1;
#pragma unroll 1
        for (int row = warp_id() * ROWS; row < params.y.tile; row += TILE_THREADS / WARP * ROWS) {
            Sums sums[WORDS][ROWS];
            const auto start_from = [&](auto centres_of) {
#pragma unroll
                for (int w = 0; w < WORDS; ++w) start(params, sums[w], centres_of(w));
            };
            if (Op::CENTRED && refills) start_from([&](int w) { return load_centres(params, x + w * WARP * PACK<T>, place.y + row); });
            else start_from([](int) { return Centres{}; });
#pragma unroll 1
            for (int top = 0; top < params.y.window; top += WINDOW_BAND) {
#pragma unroll 1
                for (int left = 0; left < params.x.window; left += params.x.part) {
                    const int columns = min(params.x.part, params.x.window - left), rows = min(WINDOW_BAND, params.y.window - top);
                    const WindowPart part{left, top, columns, rows};
                    if (refills || shift < 0) {
                        if (refills) __syncthreads();
                        shift = Source::start_loading(params, place.x + left * channels, place.y + top, TILE_WIDTH + (columns - 1) * channels, params.y.tile + rows - 1);
                        if constexpr (Op::OWN_PARTS) Op::prepare(params, part);
                        else load_taps(params, part);
                        Source::finish_loading();
                    }
                    int byte = row * Source::PITCH + shift + lane_id() * sizeof(Word<T>);
                    if (Op::CENTRED && !refills) {
                        const typename Source::Reader centres(byte + params.y.centre * Source::PITCH + params.x.centre * channels * sizeof(T));
                        start_from([&](int w) { return many<ROWS>([&](int r) { return centres.word(r, w * WARP); }); });
                    }
                    if constexpr (Op::OWN_PARTS) {
                        Op::add_part(params, sums, byte, part);
                    } else {
#pragma unroll 1
                        for (int i = 0; i < columns; ++i, byte += channels * sizeof(T)) add_column(params, sums, byte, taps() + i * WINDOW_BAND, rows);
                    }
                }
            }
#pragma unroll
            for (int w = 0; w < WORDS; ++w) {
                const int first = x + w * WARP * PACK<T>;
                store_rows<typename Op::Output, PACK<T>>(params, first, place.y + row, many<ROWS>([&](int r) { return Op::finish(params, sums[w][r], first); }));
            }
        }
    }

    template <class = void>
    static DEVICE void load_taps(const Params& params, const WindowPart& part) {
#pragma unroll 1
        for (int i = threadIdx.x; i < part.columns * WINDOW_BAND; i += TILE_THREADS)
            if (i % WINDOW_BAND < part.rows) taps()[i] = Op::tap(params, part.left + i / WINDOW_BAND, part.top + i % WINDOW_BAND);
    }

    // For a tile that does not hold the outputs' own pixels from the start.
    static DEVICE Centres load_centres(const Params& params, i32 x, i32 y) {
        Centres centres{};
#pragma unroll
        for (int i = 0; i < PACK<T>; ++i) {
            const SourceColumn<T> column(params, x + i + params.x.centre * channel_count(params));
#pragma unroll
            for (int r = 0; r < ROWS; ++r) centres[r] |= Word<T>(column.at(params, y + r + params.y.centre)) << 8 * sizeof(T) * i;
        }
        return centres;
    }

    static DEVICE void start(const Params& params, Sums (&sums)[ROWS], const Centres& centres) {
#pragma unroll
        for (int r = 0; r < ROWS; ++r) {
            const Units centre = Op::expand(params, centres[r]);
            sums[r] = many<UNITS>([&](int u) { return Op::start(params, centre[u]); });
        }
    }

    template <class = void>
    static DEVICE void add_column(const Params& params, Sums (&sums)[WORDS][ROWS], int byte, const Tap* taps, int count) {
        typename Source::Reader reader(byte);
        // Tile row j is at j % ROWS.
        Units window[WORDS][ROWS];
        const auto read = [&](int row) {
#pragma unroll
            for (int w = 0; w < WORDS; ++w) window[w][row % ROWS] = Op::expand(params, reader.word(row, w * WARP));
        };
#pragma unroll
        for (int row = 0; row < ROWS - 1; ++row) read(row);
#pragma unroll 1
        for (;; count -= ROWS, taps += ROWS, reader.aligned += ROWS * Source::PITCH) {
#pragma unroll
            for (int k = 0; k < ROWS; ++k) {
                const Tap tap = taps[k];
                read(ROWS - 1 + k);
                if (Op::counts(tap)) {
#pragma unroll
                    for (int i = 0; i < ROWS * WORDS * UNITS; ++i) {
                        const int r = i / (WORDS * UNITS), w = i / UNITS % WORDS, u = i % UNITS;
                        Op::add(params, sums[w][r][u], window[w][(r + k) % ROWS][u], tap);
                    }
                }
                if (k + 1 == count) return;
            }
        }
    }
};
