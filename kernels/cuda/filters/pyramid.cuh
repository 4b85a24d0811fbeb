// A pyramid's next layer. Twin of core's loops/window/pyramid.rs, which explains the weights.
//
// `values[0]` is the rate, `mode` is nonzero for a larger layer, and an axis's `centre` is half the taps.
#pragma once

#include "source.cuh"

template <class T>
struct Pyramid {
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
        const int channels = channel_count(params);
#pragma unroll 1
        for (int scalar = lane_id(); scalar < PYRAMID_SIDE * channels; scalar += WARP) {
            const int pixel = quotient(scalar, params.channels), channel = scalar - pixel * channels;
            if (place.x + pixel >= params.x.outputs || (params.keep_alpha && channel == 3)) continue;
#pragma unroll 1
            for (int row = threadIdx.x / WARP; row < min(PYRAMID_SIDE, params.y.outputs - place.y); row += TILE_THREADS / WARP) {
                const f32 result = sum(params, terms[0][pixel], terms[1][row], channel);
                reinterpret_cast<T*>(row_of(params.dst, place.y + row))[place.x * channels + scalar] = truncated<T>(result);
            }
        }
    }

    static DEVICE f32 sum(const WindowParams& params, const Terms& across, const Terms& down, int channel) {
        const int channels = channel_count(params);
        const bool inside = across.first >= 0 && across.first + across.count <= params.x.size;
        const T constant = bit_cast<T>(Bits<sizeof(T)>(params.border_bits[channel]));
        f32 total = 0;
#pragma unroll 1
        for (int j = 0; j < down.count; ++j) {
            const i32 y = down.first + j;
            const T* row = reinterpret_cast<const T*>(row_of(params.src, border_index(y, params.y.size, params.border))) + channel;
            f32 line = 0;
            if (inside && is_inside(y, params.y.size)) {
#pragma unroll 2
                for (int i = 0; i < across.count; ++i) line = fmaf(row[(across.first + i) * channels], across.weights[i], line);
            } else {
#pragma unroll 1
                for (int i = 0; i < across.count; ++i) {
                    const i32 x = across.first + i;
                    const bool is_constant = params.border == BORDER_CONSTANT && !(is_inside(x, params.x.size) && is_inside(y, params.y.size));
                    line = fmaf(is_constant ? constant : row[border_index(x, params.x.size, params.border) * channels], across.weights[i], line);
                }
            }
            total = fmaf(line, down.weights[j], total);
        }
        return total;
    }
};
