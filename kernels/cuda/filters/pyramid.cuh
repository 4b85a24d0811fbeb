// A pyramid's next layer. Twin of core's loops/window/pyramid.rs, which explains the weights.
//
// `values[0]` is the rate, `mode` is nonzero for a larger layer, and an axis's `centre` is half the taps.
#pragma once

#include "../to_f32.cuh"
#include "source.cuh"

template <class T>
struct Pyramid {
    // A thread's output rows, and the source rows that it sums at a time.
    static constexpr int ROWS = PYRAMID_SIDE / (TILE_THREADS / WARP), LINES = 4;

    // The source pixels of one output column or row.
    struct Terms {
        i32 first, count;
        f32 weights[PYRAMID_TAPS + 2];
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

    // One scalar of `rows` output rows, which share the sums along their source rows.
    static DEVICE Many<f32, ROWS> sum_down(const WindowParams& params, const Terms& across, const Terms* down, int rows, int channel) {
        i32 end = down[0].first;
        for (int r = 0; r < rows; ++r) end = max(end, down[r].first + down[r].count);
        Many<f32, ROWS> totals{};
#pragma unroll 1
        for (i32 y = down[0].first, left = end - y; left > 0; left -= LINES, y = end - left) {
            const auto lines = sum_across(params, across, y, left, channel);
#pragma unroll
            for (int r = 0; r < ROWS; ++r) {
                const i32 first = y - down[r].first, count = down[r].count;
                if (r >= rows || first + LINES <= 0 || first >= count) continue;
#pragma unroll
                for (int j = 0; j < LINES; ++j)
                    if (is_inside(first + j, count)) totals[r] = fmaf(lines[j], down[r].weights[first + j], totals[r]);
            }
        }
        return totals;
    }

    // For the source rows from `top` on. Those after the first `count` repeat the last.
    static DEVICE Many<f32, LINES> sum_across(const WindowParams& params, const Terms& across, i32 top, i32 count, int channel) {
        const T constant = bit_cast<T>(Bits<sizeof(T)>(params.border_bits[channel]));
        const auto y = many<LINES>([&](int j) { return top + min(j, count - 1); });
        const auto rows = many<LINES>([&](int j) { return row_of(params.src, border_index(y[j], params.y.size, params.border)); });
        Many<f32, LINES> lines{};
#pragma unroll 1
        for (int i = 0; i < across.count; ++i) {
            const i32 x = across.first + i;
            const u32 scalar = border_index(x, params.x.size, params.border) * channel_count(params) + channel;
            auto values = many<LINES>([&](int j) { return reinterpret_cast<const T*>(rows[j])[scalar]; });
            if (params.border == BORDER_CONSTANT)
                values = many<LINES>([&](int j) { return is_inside(x, params.x.size) && is_inside(y[j], params.y.size) ? values[j] : constant; });
            lines = many<LINES>([&](int j) { return fmaf(to_f32(values[j]), across.weights[i], lines[j]); });
        }
        return lines;
    }
};
