// The first pass of the matrix loop, over the groups of lines of one warp's square.
#pragma once

#include "interleaved.cuh"
#include "matrix_sums.cuh"
#include "row_copies.cuh"
#include "runs.cuh"

// Lines in a group, and pixels in a step along them.
constexpr int GROUP = 4 * SECOND_RUN, STEP = 4 * FIRST_RUN;

// What a warp takes of the source: one in each `parts` of the groups, from group `part` on.
template <bool MAY_LIE_APART>
struct SquareWindow {
    i32 start, end, steps, part, parts, groups;
    i32 top, bottom, shift, own_first;
    const uint4* fragments;

    DEVICE SquareWindow(const MatrixTaps& first, const MatrixTaps& second, i32 part, i32 parts)
        : start(first.start), end(first.end), steps(first.steps), part(part), parts(parts), groups(steps ? second.steps : 0), top(second.start),
          bottom(second.end - 1), shift(MAY_LIE_APART ? second.shift : 0), own_first(shift ? second.firsts[lane_id() % MATRIX_SIDE] : 0),
          fragments(first.fragments<uint4>()) {}

    // Those beyond `bottom` have no weight. The whole warp calls it.
    DEVICE i32 line(i32 group, i32 within) const {
        const i32 i = group * GROUP + within;
        return shift ? __shfl_sync(ALL_LANES, own_first, i >> shift) + (i & ((1 << shift) - 1)) : top + i;
    }
};

// For any source, whose runs each lane loads for itself. It calls `finish(group, sums)` for each group.
template <int C, int DIGITS, class Source>
DEVICE void sum_loaded_lines(const auto& window, const Source& source, bool down, u32 start, auto finish) {
    // A run without weight repeats the last that has some.
    const i32 lane = lane_id(), last_run = window.start + ((window.end - 1 - window.start) & -FIRST_RUN);
    WordColumns words{};
    constexpr bool HAS_RUNS = requires { source.word_columns(); };
    if constexpr (HAS_RUNS) words = down ? words : source.word_columns();
#pragma unroll 1
    for (i32 group = window.part; group < window.groups; group += window.parts) {
        const i32 lines[] = {min(window.line(group, lane / 4 * 2), window.bottom), min(window.line(group, lane / 4 * 2 + 1), window.bottom)};
        const typename Source::Row rows[] = {source.row(lines[0]), source.row(lines[1])};
        const uint4* fragments = window.fragments;
        SquareSums<C> sums(start);
        i32 step = 0, x = min(window.start + lane % 4 * FIRST_RUN, last_run);
#pragma unroll 1
        do {
            const Runs<C> runs = [&] {
                if constexpr (HAS_RUNS)
                    if (words.holds_run(x)) return source.runs(rows, x);
                return gathered_runs<C>(source, down, x, window.end - 1, lines);
            }();
            __syncwarp();
#pragma unroll
            for (int digit = 0; digit < DIGITS; ++digit) {
                const uint4 weights = fragments[digit * WARP];
#pragma unroll
                for (int i = 0; i < 2 * C; ++i) sums.halves[i / 2][i % 2].add(digit, weights, runs.rows[i % 2][i / 2]);
            }
            fragments += DIGITS * WARP, x += min(STEP, last_run - x);
        } while (++step < window.steps);
        finish(group, sums);
    }
}

// For interleaved rows. Lanes that loaded their own runs would ask the cache for too many lines at once, so the warp copies
// two steps of a group into shared memory while it sums the two before.
template <int C, int DIGITS>
struct CopiedLines {
    static constexpr int STEPS = 2, PITCH = STEPS * STEP * (C == 1 ? 1 : 4) + COPIED;
    // Lanes that copy a line.
    static constexpr int LANES = 8;

    struct alignas(16) Memory {
        u8 stages[2][GROUP][PITCH];
    };

    // Each channel of this lane's run in each step, for a line whose copy starts at byte `at`.
    template <int STRIDE>
    static DEVICE void load_runs(const u8* stage, u32 at, bool aligned, uint2 (&runs)[C][STEPS]) {
        at += lane_id() % 4 * FIRST_RUN * STRIDE;
#pragma unroll
        for (int step = 0; step < STEPS; ++step) {
            const u8* const from = stage + step * STEP * STRIDE;
            u32 words[2 * STRIDE];
            if (aligned) {
#pragma unroll
                for (int i = 0; i < STRIDE; ++i) reinterpret_cast<uint2*>(words)[i] = reinterpret_cast<const uint2*>(from + at)[i];
            } else {
                const u32* const whole = reinterpret_cast<const u32*>(from + at / 4 * 4);
#pragma unroll
                for (int i = 0; i < 2 * STRIDE; ++i) words[i] = __funnelshift_r(whole[i], whole[i + 1], 8 * at);
            }
#pragma unroll
            for (int c = 0; c < C; ++c) runs[c][step] = {channel_of_four<STRIDE>(words, c), channel_of_four<STRIDE>(words + STRIDE, c)};
        }
    }

    // It calls `finish(group, sums)` for each group.
    static DEVICE void sum(const auto& window, const Interleaved<u8, C>& source, Memory& memory, u32 start, auto finish) {
        const i32 lane = lane_id();
        const bool adjoin = source.adjoin(window.top, window.bottom);
        const auto request = [&](i32 group, i32 step, i32 stage) {
            const i32 x = window.start + step * STEP;
            const u32 begin = source.column(x);
            const RowPart part(source.data, source.step, source.scalars, adjoin, begin, source.column(x + min(STEPS * STEP, window.end - x) - 1) + C);
            const u8* const top = source.row(0) + begin;
            const auto each_line = [&]<bool AT_AN_EDGE> {
#pragma unroll(AT_AN_EDGE ? 1 : GROUP * LANES / WARP)
                for (int first = 0; first < GROUP; first += WARP / LANES) {
                    const i32 within = first + lane / LANES, line = window.line(group, within);
                    part.copy<AT_AN_EDGE, LANES, PITCH>(advanced(top, line, source.step), memory.stages[stage][within], lane % LANES, line <= window.bottom);
                }
            };
            if (!part.at_an_edge) return each_line.template operator()<false>();
            // Single bytes are waited for, so all lines' are asked for first.
            prefetch(source.row(min(window.line(group, lane / 2), window.bottom)) + begin + lane % 2 * (part.bytes - 1));
            each_line.template operator()<true>();
        };
        // A step is a multiple of 16 bytes, so a line's copies all start at one place.
        const u32 first_byte = u32(u64(source.data)) + source.column(window.start);
        const bool aligned = (first_byte | u32(source.step)) % 8 == 0;
        i32 stage = 0;
        if (window.part < window.groups) request(window.part, 0, stage);
#pragma unroll 1
        for (i32 group = window.part; group < window.groups; group += window.parts) {
            u32 starts[2];
#pragma unroll
            for (int i = 0; i < 2; ++i) starts[i] = (lane / 4 * 2 + i) * PITCH + (first_byte + u32(source.top + window.line(group, lane / 4 * 2 + i)) * source.step) % COPIED;
            SquareSums<C> sums(start);
            i32 step = 0;
#pragma unroll 1
            do {
                const uint4* const fragments = window.fragments + u64(step) * (DIGITS * WARP);
                uint4 weights[STEPS][DIGITS];
#pragma unroll
                for (int i = 0; i < STEPS * DIGITS; ++i) weights[i / DIGITS][i % DIGITS] = fragments[i * WARP];
                finish_copies();
                __syncwarp();
                step += STEPS;
                const bool last = step >= window.steps;
                if (!last || group + window.parts < window.groups) request(last ? group + window.parts : group, last ? 0 : step, stage ^ 1);
#pragma unroll
                for (int i = 0; i < 2; ++i) {
                    uint2 runs[C][STEPS];
                    if (C != 3 || source.stride == 3) load_runs<C>(memory.stages[stage][0], starts[i], aligned, runs);
                    else load_runs<C == 3 ? 4 : C>(memory.stages[stage][0], starts[i], aligned, runs);
#pragma unroll
                    for (int k = 0; k < C * DIGITS; ++k) {
                        const int c = k / DIGITS, digit = k % DIGITS;
                        sums.halves[c][i].add(digit, [&](MatrixSums part) { return part.plus(weights[0][digit], runs[c][0]).plus(weights[1][digit], runs[c][1]); });
                    }
                }
                stage ^= 1;
            } while (step < window.steps);
            finish(group, sums);
        }
    }
};
