// A pyramid's next layer. Twin of core's loops/window/pyramid.rs, which explains the weights.
//
// `values[0]` is the rate, `mode` is nonzero for a larger layer, and an axis's `centre` is half the taps.
#pragma once

#include "../to_f32.cuh"
#include "source.cuh"

template <class T, int TAPS>
struct Pyramid {
    // A thread's output rows, the source rows whose sums it keeps, and the terms of each that it loads together.
    static constexpr int ROWS = PYRAMID_SIDE / (TILE_THREADS / WARP), LINES = 24, GROUP = 6;

    // The source pixels of one output column or row.
    struct Terms {
        i32 first, count;
        f32 weights[TAPS + 2];
    };

    static DEVICE void weigh(const WindowParams& params, const WindowAxis& axis, i32 output, Terms& terms) {
        const int taps = axis.window;
        const f64 rate = params.settings.values[0];
        const bool up = params.settings.mode;
        const i32 whole = up ? i32(f32(output) / params.settings.values[0]) : i32(output * rate);
        terms.first = axis.start + whole + (up ? axis.centre : 0);
        terms.count = 0;
        for (int i = 0; i <= taps; ++i) terms.weights[i] = 0;
        for (int i = 0; i < taps; ++i) {
            int near = i;
            f32 share = output * rate - whole;
            if (up) {
                const f64 position = fmax(output - whole * rate + (i + 1 - axis.centre) - 1.5 * rate, 0.0);
                near = min(i32(position / rate), taps - 1);
                const f64 beyond = position - near * rate;
                share = beyond < 1 ? beyond / rate : 1;
            }
            const f32 tap = tap_at<f32>(params.taps[0], i, taps);
            terms.weights[near] += tap * (1 - share);
            terms.weights[near + 1] += tap * share;
            terms.count = near + 1 + (share != 0);
        }
    }

    static DEVICE void run(const WindowParams& params) {
        __shared__ Terms terms[2][PYRAMID_SIDE];
        const Place place(params);
        await_previous_kernel();
        if (threadIdx.x < PYRAMID_SIDE) weigh(params, params.x, place.x + threadIdx.x, terms[0][threadIdx.x]);
        else if (threadIdx.x < 2 * PYRAMID_SIDE) weigh(params, params.y, place.y + lane_id(), terms[1][lane_id()]);
        __syncthreads();
        const int channels = channel_count(params), top = warp_id() * ROWS, rows = min(ROWS, params.y.outputs - place.y - top);
#pragma unroll 1
        for (int scalar = lane_id(); scalar < PYRAMID_SIDE * channels && rows > 0; scalar += WARP) {
            const int pixel = quotient(scalar, params.channels), channel = scalar - pixel * channels;
            if (place.x + pixel >= params.x.outputs || (params.keep_alpha && channel == 3)) continue;
            const auto results = sum_down(params, terms[0][pixel], terms[1] + top, rows, channel);
#pragma unroll
            for (int r = 0; r < ROWS; ++r)
                if (r < rows) reinterpret_cast<T*>(row_of(params.dst, place.y + top + r))[place.x * channels + scalar] = truncated<T>(results[r]);
        }
    }

    // The thread's sum along source row `line` of those that it keeps.
    static DEVICE f32& line_sum(int line) {
        __shared__ f32 sums[LINES][TILE_THREADS];
        return sums[line][threadIdx.x];
    }

    // One scalar of `rows` output rows, which share the sums along their source rows.
    static DEVICE Many<f32, ROWS> sum_down(const WindowParams& params, const Terms& across, const Terms* down, int rows, int channel) {
        i32 end = down[0].first;
        for (int r = 0; r < rows; ++r) end = max(end, down[r].first + down[r].count);
        Many<f32, ROWS> totals{};
#pragma unroll 1
        for (i32 y = down[0].first, left = end - y; left > 0; left -= LINES, y = end - left) {
            sum_across(params, across, y, min(left, LINES), channel);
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
    static DEVICE void sum_across(const WindowParams& params, const Terms& across, i32 top, int lines, int channel) {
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
            const auto nearest = [&](i32 y) { return border_index(y, params.y.size, BORDER_REPLICATE); };
            const bool rows_clamp = params.border == BORDER_REPLICATE || (top >= 0 && top + lines <= params.y.size);
            if (rows_clamp && x[0] >= 0 && x[0] + GROUP <= params.x.size && channel_count(params) % 2) {
                // With a known stride, a row's terms share one address.
                const auto with = [&](int stride) { sum_lines([&](i32 y, int i) { return rows_below(column(x[0]), nearest(y), params.src.step)[i * stride]; }); };
                if (channel_count(params) == 1) with(1);
                else with(3);
                continue;
            }
            const auto columns = many<GROUP>([&](int i) { return column(border_index(x[i], params.x.size, params.border)); });
            // Without a call in it, the loop's loads overlap.
            if (rows_clamp && params.border != BORDER_CONSTANT) {
                sum_lines([&](i32 y, int i) { return *rows_below(columns[i], nearest(y), params.src.step); });
                continue;
            }
            sum_lines([&](i32 y, int i) {
                const T value = *rows_below(columns[i], border_index(y, params.y.size, params.border), params.src.step);
                return params.border == BORDER_CONSTANT && !(is_inside(x[i], params.x.size) && is_inside(y, params.y.size)) ? constant : value;
            });
        }
    }
};
