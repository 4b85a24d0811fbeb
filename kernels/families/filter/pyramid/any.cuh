// A pyramid's next layer, at any rate and with any taps. A thread sums along each source row once, for eight outputs.
#pragma once

#include "terms.cuh"

using PyramidParams = WindowParamsWith<PyramidTerms>;

template <class T, int TAPS>
struct Pyramid {
    // A thread's output rows, the source rows whose sums it keeps, and the terms of each that it loads together.
    static constexpr int ROWS = PYRAMID_SIDE / (TILE_THREADS / WARP), LINES = 24, GROUP = 6;

    using Terms = TermsOf<TAPS + 2>;

    // The source rows of a warp's outputs.
    struct Reach {
        i32 first, lines;
        // Whether all their sums are kept at once, and no output has more than a group of terms.
        bool is_short;

        DEVICE Reach(const Terms* down, int rows) : first(down[0].first), lines(0), is_short(true) {
            for (int r = 0; r < rows; ++r) lines = max(lines, down[r].first - first + down[r].count), is_short &= down[r].count <= GROUP;
            is_short &= lines <= LINES && rows == ROWS;
        }
    };

    static DEVICE void run(const PyramidParams& params) {
        __shared__ Terms terms[2][PYRAMID_SIDE];
        const Place place(params);
        await_previous_kernel();
        FetchedTap{params}.share();
        if (threadIdx.x < PYRAMID_SIDE) Layer{params.x, params.settings}.weigh(place.x + threadIdx.x, terms[0][threadIdx.x]);
        else if (threadIdx.x < 2 * PYRAMID_SIDE) Layer{params.y, params.settings}.weigh(place.y + lane_id(), terms[1][lane_id()]);
        __syncthreads();
        const int channels = channel_count(params), top = warp_id() * ROWS, rows = min(ROWS, params.y.outputs - place.y - top);
        if (rows <= 0) return;
        const Reach reach(terms[1] + top, rows);
        const f32 scale = params.settings.scale;
#pragma unroll 1
        for (int scalar = lane_id(); scalar < PYRAMID_SIDE * channels; scalar += WARP) {
            const int pixel = quotient(scalar, params.channels), channel = scalar - pixel * channels;
            if (place.x + pixel >= params.x.outputs || (params.keep_alpha && channel == 3)) continue;
            const auto results = sum_down(params, terms[0][pixel], terms[1] + top, reach, rows, channel);
            T* const first = reinterpret_cast<T*>(row_of(params.dst, place.y + top)) + (place.x * channels + scalar);
#pragma unroll
            for (int r = 0; r < ROWS; ++r)
                if (r < rows) *rows_below(first, r, params.dst.step) = truncated<T>(rounded<T>(results[r] * scale, params.settings.rounder));
        }
    }

    // The thread's sum along source row `line` of those that it keeps.
    static DEVICE f32& line_sum(int line) {
        __shared__ f32 sums[LINES][TILE_THREADS];
        return sums[line][threadIdx.x];
    }

    // For one group of terms, whose sums are kept from source row `top` on.
    static DEVICE f32 short_sum(const Terms& down, i32 top) {
        const auto terms = reinterpret_cast<const TermsOf<GROUP>&>(down);
        f32 total = 0;
#pragma unroll
        for (int i = 0; i < GROUP; ++i)
            if (i < terms.count) total = fmaf(line_sum(terms.first - top + i), terms.weights[i], total);
        return total;
    }

    // One scalar of `rows` output rows, which share the sums along their source rows.
    static DEVICE Many<f32, ROWS> sum_down(const PyramidParams& params, const Terms& across, const Terms* down, const Reach& reach, int rows, int channel) {
        Many<f32, ROWS> totals{};
#pragma unroll 1
        for (i32 done = 0; done < reach.lines; done += LINES) {
            const i32 y = reach.first + done;
            sum_across(params, across, y, min(reach.lines - done, LINES), channel);
            if (reach.is_short) return many<ROWS>([&](int r) { return short_sum(down[r], y); });
#pragma unroll
            for (int r = 0; r < ROWS; ++r) {
                const i32 first = down[r].first - y, last = r < rows ? min(down[r].count, LINES - first) : 0;
#pragma unroll 1
                for (int k = max(-first, 0); k < last; k += GROUP) {
#pragma unroll
                    for (int i = 0; i < GROUP; ++i)
                        if (i < last - k) totals[r] = fmaf(line_sum(first + k + i), down[r].weights[k + i], totals[r]);
                }
            }
        }
        return totals;
    }

    // For `lines` source rows from `top` on.
    static DEVICE void sum_across(const PyramidParams& params, const Terms& across, i32 top, int lines, int channel) {
        const T constant = bit_cast<T>(Bits<sizeof(T)>(params.border_bits[channel]));
#pragma unroll 1
        for (int k = 0; k < across.count; k += GROUP) {
            const int count = across.count - k;
            const auto x = many<GROUP>([&](int i) { return across.first + k + min(i, count - 1); });
            const auto weights = many<GROUP>([&](int i) { return across.weights[k + min(i, count - 1)]; });
            const auto column = [&](i32 x) { return reinterpret_cast<const T*>(params.src.data) + u32(x * channel_count(params) + channel); };
            const auto sum_lines = [&](auto term) {
#pragma unroll 4
                for (int line = 0; line < lines; ++line) {
                    f32 sum = k ? line_sum(line) : 0;
#pragma unroll
                    for (int i = 0; i < GROUP; ++i) {
                        const f32 value = to_f32(term(top + line, i));
                        if (i < count) sum = fmaf(value, weights[i], sum);
                    }
                    line_sum(line) = sum;
                }
            };
            const auto nearest = [&](i32 y) { return border_index(y, params.y.size, Border::Replicate); };
            const bool rows_clamp = params.border == Border::Replicate || (top >= 0 && top + lines <= params.y.size);
            if (rows_clamp && x[0] >= 0 && x[0] + GROUP <= params.x.size && channel_count(params) % 2) {
                // With a known stride, a row's terms share one address.
                const auto with = [&](int stride) { sum_lines([&](i32 y, int i) { return rows_below(column(x[0]), nearest(y), params.src.step)[i * stride]; }); };
                if (channel_count(params) == 1) with(1);
                else with(3);
                continue;
            }
            const auto columns = many<GROUP>([&](int i) { return column(border_index(x[i], params.x.size, params.border)); });
            // Without a call in it, the loop's loads overlap.
            if (rows_clamp && params.border != Border::Constant) {
                sum_lines([&](i32 y, int i) { return *rows_below(columns[i], nearest(y), params.src.step); });
                continue;
            }
            sum_lines([&](i32 y, int i) {
                const T value = *rows_below(columns[i], border_index(y, params.y.size, params.border), params.src.step);
                return params.border == Border::Constant && !(is_inside(x[i], params.x.size) && is_inside(y, params.y.size)) ? constant : value;
            });
        }
    }
};
