// The turning loop: a rectangle's columns and then its rows, out of one tile, for narrow integers.
//
// A thread takes four neighbouring columns down a run of rows. Its results are turned on their way through shared
// memory, so the next thread takes four neighbouring rows along a run of one channel, in just the same way. Each thread
// has one task in each pass, so the source, the columns' results and the outputs take turns in the same memory.
#pragma once

#include "tile.cuh"

// Four scalars, side by side or one below another.
template <class T>
struct alignas(4 * sizeof(T)) Four {
    u32 words[sizeof(T)];
};

// The four from `first` on, transposed.
template <class T>
DEVICE Many<Four<T>, 4> turned(const Four<T>* first) {
    return many<4>([&](int i) {
        return bit_cast<Four<T>>(many<sizeof(T)>([&](int w) {
            if constexpr (sizeof(T) == 4) {
                return first[w].words[i];
            } else if constexpr (sizeof(T) == 2) {
                return __byte_perm(first[2 * w].words[i / 2], first[2 * w + 1].words[i / 2], i % 2 ? 0x7632 : 0x5410);
            } else {
                const auto pair = [&](int row) { return __byte_perm(first[row].words[0], first[row + 1].words[0], i / 2 ? 0x7362 : 0x5140); };
                return __byte_perm(pair(0), pair(2), i % 2 ? 0x7632 : 0x5410);
            }
        }));
    });
}

// An operation gives:
//   Params, Source, Cell      the scalars of the source and the output, and of a column's result
//   RUN                       a thread's results along a line
//   is_wanted(params)         as in window.cuh
//   prepare(params)           the block does this while the tile loads
//   down(params, line), across(params, line)    the results of a run, from the line of fours that its windows cover
template <class Op>
struct TurningLoop {
    using Params = typename Op::Params;
    using T = typename Op::Source;
    using Cell = typename Op::Cell;
    static constexpr int RUN = Op::RUN, FOURS_ACROSS = TURNED_WIDTH / 4, FOURS_DOWN = TURNED_ROWS / 4;
    static constexpr int THREADS = FOURS_ACROSS * TURNED_ROWS / RUN;
    // A row of turned fours has every fourth column together, so that neighbouring lanes write neighbouring fours. The
    // slack lets the last run overshoot, and the odd pitch puts each row in other banks.
    static constexpr int QUARTER = FOURS_ACROSS + RUN + 2, TURNED_PITCH = 4 * QUARTER + 1;
    static constexpr int TURNED_BYTES = FOURS_DOWN * TURNED_PITCH * sizeof(Four<Cell>);
    using Source = Tile<T, TURNED_WIDTH, TURNED_ROWS + TURNED_TALLEST, THREADS, TURNED_BYTES>;

    struct Column {
        const u8* top;

        DEVICE Four<T> operator[](int j) const { return *reinterpret_cast<const Four<T>*>(top + j * Source::PITCH); }
        DEVICE Column from(int j) const { return {top + j * Source::PITCH}; }
        DEVICE void skip_fours(int count) { top += 4 * count * Source::PITCH; }
    };

    template <class U>
    struct Row {
        Four<U>* start;
        int x, channels;
        Many<Four<U>*, 4> firsts;

        DEVICE Row(Four<U>* start, int x, int channels)
            : start(start), x(x), channels(channels), firsts(many<4>([=](int j) { return start + place_of(x + j * channels); })) {}

        DEVICE Four<U>& operator[](int j) const { return firsts[j % 4][j / 4 * channels]; }
        DEVICE Row from(int j) const { return {start, x + j * channels, channels}; }

        DEVICE void skip_fours(int count) {
            x += 4 * count * channels;
#pragma unroll
            for (Four<U>*& first : firsts.at) first += count * channels;
        }
    };

    static DEVICE int place_of(u32 x) { return x % 4 * QUARTER + x / 4; }

    template <class U>
    static DEVICE Four<U>* turned_row(int index) { return reinterpret_cast<Four<U>*>(Source::bytes()) + index * TURNED_PITCH; }

    static DEVICE void run(const Params& params) {
        const Place place(params);
        const int channels = channel_count(params), scalars = params.x.tile + (params.x.window - 1) * channels;
        await_previous_kernel();
        if (!Op::is_wanted(params)) return;
        const int shift = Source::start_loading(params, place.x, place.y, scalars, TURNED_ROWS + params.y.window - 1);
        Op::prepare(params);
        Source::finish_loading();

        // The first pass takes aligned fours, so it starts up to three columns early.
        const int four = threadIdx.x % FOURS_ACROSS, top = threadIdx.x / FOURS_ACROSS * RUN, early = shift / int(sizeof(T)) % 4;
        const bool has_columns = 4 * four < early + scalars;
        Many<Four<Cell>, RUN> cells;
        if (has_columns) cells = Op::down(params, Column{Source::bytes() + top * Source::PITCH + shift + (4 * four - early) * int(sizeof(T))});
        __syncthreads();
        if (has_columns) {
#pragma unroll
            for (int r = 0; r < RUN; r += 4) {
                const auto columns = turned(&cells[r]);
#pragma unroll
                for (int i = 0; i < 4; ++i) turned_row<Cell>((top + r) / 4)[i * QUARTER + four] = columns[i];
            }
        }
        __syncthreads();

        const int row = threadIdx.x % FOURS_DOWN, task = threadIdx.x / FOURS_DOWN;
        const int first = task + quotient(task, params.channels) * (RUN - 1) * channels;
        Many<Four<T>, RUN> results;
        if (first < params.x.tile) results = Op::across(params, Row<Cell>(turned_row<Cell>(row), early + first, channels));
        __syncthreads();
        if (first < params.x.tile) {
            const Row<T> line(turned_row<T>(row), first, channels);
#pragma unroll
            for (int j = 0; j < RUN; ++j) line[j] = results[j];
        }
        __syncthreads();

        if (4 * four >= params.x.tile) return;
        store_rows<T, 4>(params, place.x + 4 * four, place.y + top, many<RUN>([&](int r) {
            const auto columns = many<4>([&](int i) { return turned_row<T>(top / 4 + r / 4)[i * QUARTER + four]; });
            return bit_cast<Bits<4 * sizeof(T)>>(turned(columns.at)[r % 4]);
        }));
    }
};
