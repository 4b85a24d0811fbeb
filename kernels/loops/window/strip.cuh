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

    // It loads the first `count`, once the previous kernel has ended. `left` and `top` count from the start of the first
    // output's window. The whole warp calls this.
    DEVICE StripSource(const WindowParams& params, i32 left, i32 top, int count, bool wanted) {
        constexpr int SLACK = sizeof(T) < 4 ? PACK<T> : 0, LOADS = Line::WORDS + (sizeof(T) < 4);
        const i32 x = params.x.start * channel_count(params) + left;
        const bool inner = wanted && x >= SLACK && u32(x) + N + SLACK <= params.src.scalars;
        // Each lane places one row.
        const i32 y = covered(params.y, params.y.start + top + lane_id()), placed = border_index(y, params.y.size, params.border);
        const auto rows = many<LINES>([&](int j) { return __shfl_sync(ALL_LANES, placed, j); });
        const u8* column = params.src.data + i64(x) * i64(sizeof(T));
        const Edges edges(wanted, inner);
        Many<u32, LOADS> words[LINES];
        u32 offsets[LINES];
        await_previous_kernel();
#pragma unroll
        for (int j = 0; j < LINES; ++j) {
            const u64 address = u64(rows_below(column, rows[j], params.src.step));
            const u32* aligned = global(reinterpret_cast<const u32*>(sizeof(T) < 4 ? address & ~3ull : address));
            offsets[j] = address, words[j] = many<LOADS>([&](int w) { return inner && j < count ? aligned[w] : 0; });
        }
        // These loads are under way together with the inner lanes'.
#pragma unroll 1
        for (int done = 0; done < __popc(edges.lanes); done += WARP / N) {
            const Scalar* stage = gather(params, left + (edges.lane_of(done + lane_id() / N) - lane_id()) * N, rows, count);
            if (const u32 place = edges.rank() - done; wanted && !inner && place < WARP / N) {
#pragma unroll
                for (int j = 0; j < LINES; ++j) {
                    const Line line = Line::read_aligned(stage + j * WARP + place * N);
                    offsets[j] = 0, words[j] = many<LOADS>([&](int w) { return line.words[w % Line::WORDS]; });
                }
            }
        }
        lines = many<LINES>([&](int j) {
            return bit_cast<Line>(many<Line::WORDS>([&](int w) { return sizeof(T) < 4 ? shifted(words[j][w], words[j][min(w + 1, LOADS - 1)], offsets[j]) : words[j][w]; }));
        });
        if (const u32 outside = __ballot_sync(ALL_LANES, params.border == Border::Constant && placed != y)) {
            const Line constant = Line::of_scalars([&](int i) { return Scalar(params.border_bits[channel_of(params, max(left + i, 0))]); });
            lines = many<LINES>([&](int j) { return outside >> j & 1 ? constant : lines[j]; });
        }
    }

private:
    // The word that starts `offset % 4` bytes into `low`.
    static DEVICE u32 shifted(u32 low, u32 high, u32 offset) {
        u32 word;
        asm("prmt.b32.f4e %0, %1, %2, %3;" : "=r"(word) : "r"(low), "r"(high), "r"(offset));
        return word;
    }

    // The lanes whose chunks reach an edge of the image. They lie on either side of the inner ones.
    struct Edges {
        u32 lanes, inner;

        DEVICE Edges(bool is_wanted, bool is_inner) : lanes(__ballot_sync(ALL_LANES, is_wanted && !is_inner)), inner(__ballot_sync(ALL_LANES, is_inner)) {}

        // How many of them come before this lane.
        DEVICE int rank() const { return __popc(lanes & ((1u << lane_id()) - 1)); }

        // The lane that so many come before, or the last.
        DEVICE int lane_of(int rank) const {
            const int lane = __ffs(lanes | inner) - 1 + min(rank, __popc(lanes) - 1);
            return lane < __ffs(inner) - 1 ? lane : lane + __popc(inner);
        }
    };

    // Each N lanes fetch the chunks from `left` on, a scalar each. It gives rows of a scalar for each lane.
    static DEVICE const Scalar* gather(const WindowParams& params, i32 left, const Many<i32, LINES>& rows, int count) {
        __shared__ __align__(16) Scalar stages[TILE_THREADS / WARP][LINES * WARP];
        Scalar* stage = stages[threadIdx.x / WARP];
        const SourceColumn<T> column(params, left + lane_id() % N);
        const auto values = many<LINES>([&](int j) { return j < count && !column.is_constant ? column.load(params, rows[j]) : column.constant; });
        __syncwarp();
#pragma unroll
        for (int j = 0; j < LINES; ++j) stage[j * WARP + lane_id()] = values[j];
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
    // Whether the warp's chunks are aligned, and whether the thread's is stored whole.
    bool aligned, whole;

    DEVICE explicit Strip(const WindowParams& params) : params(params) {
        const Place place(params);
        const int warp_rows = u32(params.y.tile) / (TILE_THREADS / WARP);
        begin = max(place.x, 0), end = min(place.x + params.x.tile, i32(params.dst.scalars));
        y = place.y + warp_id() * warp_rows, rows = min(warp_rows, params.y.outputs - y);
        x = place.x + (lane_id() - params.x.part) * N;
        first = row_of(params.dst, y) + i64(x) * i64(sizeof(D));
        aligned = params.dst.step % Results::BYTES == 0;
        whole = aligned && x >= begin && x + N <= end;
    }

    // It awaits the previous kernel as late as it can. An operation whose taps are in memory awaits it sooner, fetches
    // them before this and shares them after it, so that the waits overlap.
    DEVICE Source load() const {
        if (params.keep_alpha) await_previous_kernel();
        if (params.keep_alpha && whole) {
#pragma unroll
            for (int r = 0; r < ROWS; ++r)
                if (r < rows) copy_to_shared<Results::BYTES>(address(r), staged(r));
        }
        const i32 left = x + (params.x.window - 1) * channel_count(params);
        return Source(params, left, y, rows + params.y.window - 1, x < end && left + N > begin);
    }

    DEVICE void filter(const Source& source, const auto& op) const {
        if (channel_count(params) == 1) filter_channels<1>(source, op);
        else if (channel_count(params) == 3) filter_channels<3>(source, op);
        else filter_channels<4>(source, op);
        if (!aligned) store_staged();
        else if ((end - x) % N || (begin - x) % N) store_ends();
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
        const bool keeps_alpha = CHANNELS == 4 && params.keep_alpha;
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
            if (whole) results.write_aligned(address(r));
            else results.write_aligned(staged(r));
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

    // The warp shares out the scalars of the chunks that straddle the row's ends.
    DEVICE void store_ends() const {
        constexpr int DOWN = WARP / (2 * N);
        const i32 edge = lane_id() / N % 2 ? end : begin, past = (edge - x) & (N - 1), offset = edge - past - x + lane_id() % N;
        __syncwarp();
        if (!past || !is_output(x + offset) || (params.keep_alpha && ((x + offset) & 3) == 3)) return;
#pragma unroll
        for (int top = 0; top < ROWS; top += DOWN)
            if (const int r = top + lane_id() / (2 * N); r < rows) reinterpret_cast<Scalar*>(address(r))[offset] = staged(r)[offset];
    }
};
