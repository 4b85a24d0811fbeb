// The strip loop, for windows of a few pixels. It has no tile and no barrier.
//
// A thread loads one chunk from each of a few rows, and expands each scalar once. After each column of the
// window its sums move a pixel along the warp, to meet the next. So a sum takes its terms column by column, as
// in the other loops, and the first `x.part` lanes have columns and no outputs.
//
// An operation gives:
//   expand(word, i)                   scalar i of a word of the source
//   terms(lines)                      what the sums of one output row draw on, from its HEIGHT source rows
//   start(), add(sums, terms, column) a narrower window has the last of the WIDTH columns
//   finish(sums, x)                   the packed results of the word of source scalars at `x`
#pragma once

#include "source.cuh"

// A thread's chunks of LINES source rows, with the border applied.
template <class T, int N, int LINES>
struct StripSource {
    using Scalar = Bits<sizeof(T)>;
    using Line = Chunk<Scalar, N>;

    Many<Line, LINES> lines{};

    // `left` and `top` count from the start of the first output's window. The whole warp calls this.
    DEVICE StripSource(const WindowParams& params, i32 left, i32 top, bool wanted) {
        const i32 x = params.x.start * channel_count(params) + left;
        constexpr int SLACK = sizeof(T) < 4 ? PACK<T> : 0;
        const bool inner = x >= SLACK && u32(x) + N + SLACK <= params.src.scalars;
        // Each lane places one row.
        const i32 y = covered(params.y, params.y.start + top + lane_id()), placed = border_index(y, params.y.size, params.border);
        const auto rows = many<LINES>([&](int j) { return __shfl_sync(ALL_LANES, placed, j); });
        const Scalar* column = reinterpret_cast<const Scalar*>(params.src.data) + x;
        if (wanted && inner) lines = many<LINES>([&](int j) { return Line::read_shifted(rows_below(column, rows[j], params.src.step)); });
        for (u32 lanes = __ballot_sync(ALL_LANES, wanted && !inner); lanes; lanes &= lanes - 1) {
            const int owner = __ffs(lanes) - 1;
            const Scalar* stage = gather(params, left + (owner - lane_id()) * N, top);
            if (lane_id() == owner) lines = many<LINES>([&](int j) { return Line::read_aligned(stage + j * N); });
        }
        if (const u32 outside = __ballot_sync(ALL_LANES, params.border == Border::Constant && placed != y)) {
            const Line constant = Line::of_scalars([&](int i) { return Scalar(params.border_bits[channel_of(params, max(left + i, 0))]); });
            lines = many<LINES>([&](int j) { return outside >> j & 1 ? constant : lines[j]; });
        }
    }

private:
    // The warp shares out the scalars of a lane at an edge of the image.
    static DEVICE const Scalar* gather(const WindowParams& params, i32 left, i32 top) {
        constexpr int DOWN = WARP / N, TURNS = (LINES + DOWN - 1) / DOWN;
        __shared__ __align__(16) Scalar stages[TILE_THREADS / WARP][TURNS * WARP];
        Scalar* stage = stages[threadIdx.x / WARP];
        const SourceColumn<T> column(params, left + lane_id() % N);
        const auto values = many<TURNS>([&](int turn) { return column.at(params, top + turn * DOWN + lane_id() / N); });
        __syncwarp();
#pragma unroll
        for (int turn = 0; turn < TURNS; ++turn) stage[turn * WARP + lane_id()] = values[turn];
        __syncwarp();
        return stage;
    }
};

template <class S, class D, int WIDTH, int HEIGHT>
struct Strip {
    static constexpr int N = STRIP_BYTES / sizeof(D) < STRIP_SCALARS ? STRIP_BYTES / sizeof(D) : STRIP_SCALARS;
    static constexpr int ROWS = sizeof(S) == 1 ? 2 * STRIP_ROWS : STRIP_ROWS;
    using Scalar = Bits<sizeof(D)>;
    using Results = Chunk<Scalar, N>;
    using Source = StripSource<S, N, ROWS + HEIGHT - 1>;

    const WindowParams& params;
    // The warp's outputs in a row, and its rows.
    i32 begin, end, y, rows;
    // The thread's first output, and its address.
    i32 x;
    u8* first;
    // Whether each of the warp's chunks is aligned, and all outputs or none.
    bool whole;

    DEVICE explicit Strip(const WindowParams& params) : params(params) {
        const Place place(params);
        const int warp_rows = u32(params.y.tile) / (TILE_THREADS / WARP);
        begin = max(place.x, 0), end = min(place.x + params.x.tile, i32(params.dst.scalars));
        y = place.y + warp_id() * warp_rows, rows = min(warp_rows, params.y.outputs - y);
        x = place.x + (lane_id() - params.x.part) * N;
        first = row_of(params.dst, y) + i64(x) * i64(sizeof(D));
        whole = params.dst.step % Results::BYTES == 0 && Results::divides_row(first, place.x - begin, end - begin);
        await_previous_kernel();
    }

    // An operation fetches its taps before this and shares them after it, so that the waits overlap.
    DEVICE Source load() const {
        if (params.keep_alpha && whole && is_output(x)) {
#pragma unroll
            for (int r = 0; r < ROWS; ++r)
                if (r < rows) copy_to_shared<Results::BYTES>(address(r), staged(r));
        }
        const i32 left = x + (params.x.window - 1) * channel_count(params);
        return Source(params, left, y, x < end && left + N > begin);
    }

    DEVICE void filter(const Source& source, const auto& op) const {
        if (channel_count(params) == 1) filter_channels<1>(source, op);
        else if (channel_count(params) == 3) filter_channels<3>(source, op);
        else filter_channels<4>(source, op);
        if (!whole) store_staged();
    }

private:
    DEVICE bool is_output(i32 scalar) const { return u32(scalar - begin) < u32(end - begin); }
    DEVICE u8* address(int r) const { return rows_below(first, r, params.dst.step); }

    // A thread's old outputs wait here for their alpha to be kept, or else its results to be stored one by one.
    static DEVICE Scalar* staged(int r) {
        __shared__ __align__(16) Scalar stage[ROWS][TILE_THREADS * N];
        return stage[r] + threadIdx.x * N;
    }

    template <int CHANNELS, class Sum>
    static DEVICE Many<Sum, N> moved(const Many<Sum, N>& sums) {
        return many<N>([&](int i) {
            if (i >= CHANNELS) return sums[i - CHANNELS];
            const auto words = bit_cast<Many<u32, sizeof(Sum) / 4>>(sums[N - CHANNELS + i]);
            return bit_cast<Sum>(many<sizeof(Sum) / 4>([&](int w) { return __shfl_up_sync(ALL_LANES, words[w], 1); }));
        });
    }

    template <int CHANNELS>
    DEVICE void filter_channels(const Source& source, const auto& op) const {
        const bool stores = whole && is_output(x), keeps_alpha = CHANNELS == 4 && params.keep_alpha;
        if (keeps_alpha) finish_copies();
        const auto line = [&](int j) { return many<N>([&](int i) { return op.expand(source.lines[j].words[i / PACK<S>], i % PACK<S>); }); };
        auto lines = many<HEIGHT>([&](int k) { return line(max(k - 1, 0)); });
#pragma unroll
        for (int r = 0; r < ROWS; ++r) {
            if (r >= rows) break;
            lines = many<HEIGHT>([&](int k) { return k + 1 < HEIGHT ? lines[k + 1] : line(r + k); });
            const auto terms = op.terms(lines);
            auto sums = many<N>([&](int) { return op.start(); });
#pragma unroll
            for (int column = 0; column < WIDTH; ++column) {
                if (column > 0) sums = moved<CHANNELS>(sums);
                op.add(sums, terms, column);
            }
            auto results = bit_cast<Results>(many<N / PACK<S>>([&](int w) {
                return op.finish(many<PACK<S>>([&](int i) { return sums[w * PACK<S> + i]; }), x + w * PACK<S>);
            }));
            if (keeps_alpha) restore_alpha<sizeof(D)>(results.words, Results::read_aligned(staged(r)).words, alpha_from(x));
            if (stores) results.write_aligned(address(r));
            if (!whole) results.write_aligned(staged(r));
        }
    }

    // Neighbouring lanes store neighbouring scalars.
    DEVICE void store_staged() const {
        const int back = lane_id() * (N - 1);
        __syncwarp();
        if (params.keep_alpha && ((x - back) & 3) == 3) return;
#pragma unroll 1
        for (int r = 0; r < rows; ++r) {
#pragma unroll
            for (int i = 0; i < N * WARP; i += WARP)
                if (is_output(x - back + i)) reinterpret_cast<Scalar*>(address(r))[i - back] = staged(r)[i - back];
        }
    }
};
