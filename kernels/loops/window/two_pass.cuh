// The two-pass loop: a rectangle's columns, then its rows, with the column results in shared memory.
//
// For the columns a thread takes a word of a run of rows, straight from the source. For the rows it takes
// a run of one channel, and lanes take different rows, so any channel count reads without conflicts. The
// results overwrite columns that are done with, and leave in whole words.
#pragma once

#include "runs.cuh"
#include "source.cuh"

// N neighbouring columns of the source. A whole warp loads them together.
template <class T, int N>
struct SourceColumns {
    using Raw = std::conditional_t<sizeof(T) == 8, u64, u32>;
    static constexpr int GROUP = 4;
    static constexpr u32 AS_THEY_ARE = 0x3210;
    const WindowParams& params;
    i32 scalar;
    // The top of their words, if each lane's columns lie in one aligned word of the image, and their bytes in it.
    const u8* words;
    u32 selector = AS_THEY_ARE;

    DEVICE SourceColumns(const WindowParams& params, i32 scalar) : params(params), scalar(scalar) {
        const i32 x = params.x.start * channel_count(params) + scalar;
        const bool aligned = N == 1 || params.src.step % 4 == 0;
        bool whole = aligned && x >= 0 && u32(x) + N <= params.src.scalars;
        words = params.src.data + u64(u32(x)) * sizeof(T);
        if constexpr (N > 1) {
            if (aligned && !whole) whole = find_at_edge();
        }
        if (!__all_sync(ALL_LANES, whole)) words = nullptr;
    }

    // Most borders take their scalars from one word.
    DEVICE bool find_at_edge() {
        bool together = true;
        selector = 0;
#pragma unroll 1
        for (int i = 0; i < N; ++i) {
            const SourceColumn<T> column(params, scalar + i);
            const u32 byte = u64(column.top) % 4;
            together &= !column.is_constant && (i == 0 || column.top - byte == words);
            words = column.top - byte, selector |= (sizeof(T) == 1 ? byte : 0x11 * byte + 0x10) << 4 * sizeof(T) * i;
        }
        return together && words >= params.src.data && words + 4 <= params.src.data + u64(params.src.scalars) * sizeof(T);
    }

    // At least `count` rows from `top` on. Each lane places one row, so the loads do not branch.
    template <int ROWS>
    DEVICE void fetch(i32 top, int count, Raw (&raw)[ROWS]) const {
        const i32 y = covered(params.y, params.y.start + top + lane_id()), placed = border_index(y, params.y.size, params.border);
        const u32 constant_rows = __ballot_sync(ALL_LANES, params.border == Border::Constant && placed != y);
        const auto load_rows = [&]<class Loaded>(const u8* column, Raw (&values)[ROWS]) {
#pragma unroll
            for (int j = 0; j < ROWS; ++j) {
                if (j % GROUP == 0 && j >= 2 * GROUP && j >= count) break;
                values[j] = *reinterpret_cast<const Loaded*>(rows_below(column, __shfl_sync(ALL_LANES, placed, j), params.src.step));
            }
        };
#pragma unroll
        for (Raw& word : raw) word = 0;
        if (words && !constant_rows) {
            load_rows.template operator()<Bits<N * sizeof(T)>>(words, raw);
            if (N > 1 && __any_sync(ALL_LANES, selector != AS_THEY_ARE)) {
#pragma unroll
                for (Raw& word : raw) word = __byte_perm(word, 0, selector);
            }
            return;
        }
#pragma unroll 1
        for (int i = 0; i < N; ++i) {
            const SourceColumn<T> column(params, scalar + i);
            Raw values[ROWS] = {};
            load_rows.template operator()<Bits<sizeof(T)>>(column.top, values);
            if (params.border == Border::Constant) {
#pragma unroll
                for (int j = 0; j < ROWS; ++j) values[j] = column.is_constant || constant_rows >> j & 1 ? column.constant : values[j];
            }
#pragma unroll
            for (int j = 0; j < ROWS; ++j) raw[j] += values[j] * (Raw(1) << 8 * sizeof(T) * i);
        }
    }
};

// An operation gives:
//   Params, is_wanted(params) as in window.cuh
//   Source, Cell, Output      the scalars of the source, of a column's result and of the output
//   COLUMNS, expand(params, raw), cells(units)    a thread's columns as units, and then as packed cells
//   Unit, identity(), add(sum, value), finish(params, sums, store)
template <class Op>
struct TwoPassLoop {
    using Params = typename Op::Params;
    using T = typename Op::Source;
    using Cell = typename Op::Cell;
    using D = typename Op::Output;
    using Unit = typename Op::Unit;
    using Columns = SourceColumns<T, Op::COLUMNS>;
    using Raw = typename Columns::Raw;
    using Units = decltype(Op::expand(std::declval<Params>(), 0));
    static constexpr int RUN = TWO_PASS_RUN, WARPS = TWO_PASS_THREADS / WARP, ROWS = sizeof(Cell) <= 2 ? 32 : 16;
    // Results may start up to three bytes into a row, so columns start after them.
    static constexpr int PAD = sizeof(Cell) == 8 ? 8 : 4;
    // An odd number of words, or of cells, puts each row in another bank.
    static constexpr int PITCH = ROWS == 32 ? TWO_PASS_NARROW_BYTES + 12 : TWO_PASS_WIDE_BYTES + 8 + PAD;

    static DEVICE u8* tile() {
        __shared__ __align__(16) u8 rows[ROWS * PITCH + RUN * 4 * sizeof(Cell)];
        return rows;
    }

    static DEVICE void run(const Params& params) {
        await_previous_kernel();
        if (!Op::is_wanted(params)) return;
        const Place place(params);
        const int channels = channel_count(params), width = min(params.x.tile, params.x.outputs - place.x);
        // A window too wide for the tile refills it, and then the tile has just one round of runs.
        volatile Unit earlier[RUN];
#pragma unroll 1
        for (int left = 0; left < params.x.window; left += params.x.part) {
            const int window = min(params.x.part, params.x.window - left);
            const int shift = add_columns(params, (place.x + left) * channels, place.y, (width + window - 1) * channels);
            __syncthreads();
            add_rows(params, place, width, shift, window, left > 0, left + window < params.x.window, earlier);
            __syncthreads();
        }
        store(params, place, width * channels);
    }

    // Each round takes all channels of a few runs. `continues` and `goes_on` say whether other parts of the
    // window come before and after, whose results are kept in `earlier`.
    static DEVICE void add_rows(const Params& params, const Place& place, int width, int shift, int window, bool continues, bool goes_on, volatile Unit* earlier) {
        const int channels = channel_count(params), row = threadIdx.x % ROWS, slot = threadIdx.x / ROWS;
        const int own = quotient(slot, params.channels) * RUN, round = quotient(TWO_PASS_THREADS / ROWS, params.channels) * RUN;
        const int first = own * channels + channel_of(params, slot);
        const Cell* cells = reinterpret_cast<const Cell*>(tile() + row * PITCH + PAD) + shift + first;
        D* results = reinterpret_cast<D*>(tile() + row * PITCH + u64(output(params, place, row)) % 4) + first;
#pragma unroll 1
        for (int done = 0; done < width; done += round, cells += round * channels, results += round * channels) {
            const bool works = own < round && done + own < width;
            Many<Unit, 1> sums[RUN] = {};
            if (works) add_row(sums, cells, channels, window);
            if (continues || goes_on) {
#pragma unroll
                for (int r = 0; r < RUN; ++r) earlier[r] = sums[r][0] = continues ? Op::add(earlier[r], sums[r][0]) : sums[r][0];
                if (goes_on) return;
            }
            __syncthreads();
            if (works) Op::finish(params, sums, [&](int r, D result) { results[r * channels] = result; });
        }
    }

    static DEVICE u8* output(const Params& params, const Place& place, int row) {
        return row_of(params.dst, place.y + row) + i64(place.x * channel_count(params)) * i64(sizeof(D));
    }

    // Fills the tile from scalar `left` on, and returns the cell of each row at which that is.
    static DEVICE int add_columns(const Params& params, i32 left, i32 top, int scalars) {
        const int shift = (u32(u64(params.src.data) / sizeof(T)) + u32(params.x.start * channel_count(params) + left)) % Op::COLUMNS;
        const int words = (shift + scalars + Op::COLUMNS - 1) / Op::COLUMNS;
        const bool shares = params.y.window >= SHARING_WINDOW;
        const int run = shares ? RUN : RUN / 2, runs_shift = (ROWS == 32) + !shares;
#pragma unroll 1
        for (int task = warp_id(); (task >> runs_shift) * WARP < words; task += WARPS) {
            const int word = (task >> runs_shift) * WARP + lane_id(), row = (task & ((1 << runs_shift) - 1)) * run;
            if (top + row >= params.y.outputs) continue;
            const Columns columns(params, left - shift + min(word, words - 1) * Op::COLUMNS);
            const auto expand = [&](Raw raw) { return Op::expand(params, raw); };
            const auto keep = [&]<int N>(const Units (&sums)[N]) {
                if (word >= words) return;
#pragma unroll
                for (int r = 0; r < N; ++r) {
                    const auto cells = Op::cells(sums[r]);
                    auto* to = reinterpret_cast<std::remove_cvref_t<decltype(cells)>*>(tile() + (row + r) * PITCH + PAD);
                    to[word] = cells;
                }
            };
            if (shares) {
                Units sums[RUN] = {};
                share_middle<Op, Raw>(sums, params.y.window, [&](int first, int count, auto& raw) { columns.fetch(top + row + first, count, raw); }, expand);
                keep(sums);
            } else {
                Units sums[RUN / 2];
                Raw raw[RUN / 2 + SHARING_WINDOW - 2];
                columns.fetch(top + row, RUN / 2 + params.y.window - 1, raw);
                add_each_term<Op>(sums, params.y.window, [&](int j) { return expand(raw[j]); });
                keep(sums);
            }
        }
        return shift;
    }

    static DEVICE void add_row(Many<Unit, 1> (&sums)[RUN], const Cell* cells, int stride, int window) {
        if (window < SHARING_WINDOW) return add_each_term<Op>(sums, window, [&](int j) { return Many<Unit, 1>{Unit(cells[j * stride])}; });
        const auto fetch = [&](int first, int, Unit (&raw)[RUN]) {
#pragma unroll
            for (int j = 0; j < RUN; ++j) raw[j] = cells[(first + j) * stride];
        };
        share_middle<Op, Unit>(sums, window, fetch, [](Unit unit) { return Many<Unit, 1>{unit}; });
    }

    // A row's results lie as they will in the output's words.
    static DEVICE void store(const Params& params, const Place& place, int end) {
        constexpr int N = PACK<D>;
        const int begin = max(-place.x, 0) * channel_count(params), rows = min(ROWS, params.y.outputs - place.y);
#pragma unroll 1
        for (int row = max(-place.y, 0) + warp_id(); row < rows; row += WARPS) {
            u8* first = output(params, place, row);
            const int shift = u64(first) % 4, lead = shift / sizeof(D);
            const auto* from = reinterpret_cast<const Word<D>*>(tile() + row * PITCH) + lane_id();
            auto* to = reinterpret_cast<Word<D>*>(global(first - shift)) + lane_id();
            if (N > 1 && shift == 0 && !params.keep_alpha && end % N == 0) {
#pragma unroll
                for (int i = 0; i < PITCH / int(sizeof(Cell)) / N; i += WARP)
                    if (i + lane_id() < end / N) to[i] = from[i];
                continue;
            }
            const bool has_alpha = params.keep_alpha && alpha_from(lane_id() * N - lead) < N;
            const int whole_begin = (begin + lead + N - 1) / N - lane_id(), whole_end = (end + lead) / N - lane_id();
#pragma unroll 2
            for (int i = whole_begin > 0 ? (whole_begin + WARP - 1) / WARP * WARP : 0; i < whole_end; i += WARP) {
                if (!has_alpha) to[i] = from[i];
                else if (N > 1) to[i] = with_old_alpha<D>(from[i], to[i], lane_id() * N - lead);
            }
            if (N > 1 && lane_id() < 2) {
                const int word = lane_id() == 0 ? (begin + lead) / N : (end + lead) / N, x = word * N - lead;
                if ((x < begin || x + N > end) && x < end)
                    store_some<Bits<sizeof(D)>, N>(reinterpret_cast<u8*>(to + word - lane_id()), from[word - lane_id()], x, begin, end, params.keep_alpha);
            }
        }
    }
};

// What an operation of that loop has unless it says otherwise. It adds, in units `A` and cells `C`.
template <class Terms, class T, class A, class C, class D, int N>
struct RectangleOperation {
    using Params = WindowParamsWith<Terms>;
    using Source = T;
    using Unit = A;
    using Cell = C;
    using Output = D;
    static constexpr int COLUMNS = N;

    static DEVICE bool is_wanted(const WindowParams&) { return true; }
    static DEVICE A identity() { return 0; }
    static DEVICE A add(A sum, A value) { return sum + value; }
    static DEVICE auto cells(const auto& units) { return units; }

    // Bytes with 16-bit column sums stay in pairs.
    static DEVICE auto expand(const WindowParams&, Word<T> word) {
        if constexpr (sizeof(C) == 2) return Many<A, 2>{A(__byte_perm(word, 0, 0x4140)), A(__byte_perm(word, 0, 0x4342))};
        else if constexpr (std::is_integral_v<A>) return many<N>([&](int i) { return A(integer_at<T>(word, i)); });
        else return many<N>([&](int i) { return A(real_at<T>(word, i)); });
    }

    static DEVICE void each(const Many<A, 1> (&sums)[TWO_PASS_RUN], auto store, auto finish) {
#pragma unroll
        for (int r = 0; r < TWO_PASS_RUN; ++r) store(r, finish(sums[r][0]));
    }
};
