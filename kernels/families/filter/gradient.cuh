// Gradients, and the detectors that are built on them. Twin of core's loops/window/gradient.rs.
//
// `values[0]` and `values[1]` are a 3x3 operator's outer and middle weights, and `values[2]` is X's sign.
#pragma once

#include "hysteresis.cuh"
#include <loops/window/tile.cuh>

DEVICE f32 squared_length(float2 gradient) { return fmaf(gradient.x, gradient.x, gradient.y * gradient.y); }

// `mode` is 1 or 2, for that norm, or 0 for the larger component.
DEVICE f32 magnitude(const WindowParams& params, float2 gradient) {
    if (params.settings.mode == 2) return sqrtf(squared_length(gradient));
    return params.settings.mode == 1 ? fabsf(gradient.x) + fabsf(gradient.y) : fmaxf(fabsf(gradient.x), fabsf(gradient.y));
}

// atan2, within 3e-7.
DEVICE f32 angle(float2 gradient) {
    const f32 x = fabsf(gradient.x), y = fabsf(gradient.y), larger = y > x ? y : x;
    const f32 t = larger == 0 ? 0 : (y > x ? x : y) / larger, s = t * t;
    f32 sum = 0.0028662257f;
    for (const f32 term : {-0.016165737f, 0.042909615f, -0.07528964f, 0.10656264f, -0.142089f, 0.19993551f, -0.33333147f, 1.0f}) sum = fmaf(sum, s, term);
    const f32 octant = y > x ? 1.5707964f - sum * t : sum * t, half = gradient.x < 0 ? 3.1415927f - octant : octant;
    return gradient.y < 0 ? -half : half;
}

// A thread's column of a tile's gradients. Of several channels, the longest gradient is taken.
template <class T, int SIDE, int THREADS = TILE_THREADS>
struct Gradients {
    static constexpr int RUN = GRADIENT_ROWS * GRADIENT_WIDTH / THREADS, REACH = SIDE / 2;
    using Source = Tile<T, 3 * (GRADIENT_WIDTH + SIDE - 1), GRADIENT_ROWS + SIDE - 1, THREADS>;
    const Place place;
    const int column = threadIdx.x % GRADIENT_WIDTH, top = threadIdx.x / GRADIENT_WIDTH * RUN;
    float2 values[RUN];

    DEVICE explicit Gradients(const WindowParams& params) : place(params) {
        const int channels = channel_count(params);
        await_previous_kernel();
        const int shift = Source::start_loading(params, place.x * channels, place.y, (GRADIENT_WIDTH + SIDE - 1) * channels, GRADIENT_ROWS + SIDE - 1);
        Source::finish_loading();
        const T* corner = reinterpret_cast<const T*>(Source::bytes() + top * Source::PITCH + shift) + column * channels;
        measure(params, corner, channels, [&](int r, float2 gradient) { values[r] = gradient; });
#pragma unroll 1
        for (int channel = 1; channel < channels; ++channel) {
            measure(params, corner + channel, channels, [&](int r, float2 gradient) {
                if (squared_length(gradient) > squared_length(values[r])) values[r] = gradient;
            });
        }
    }

    static DEVICE f32 smoothed(const WindowParams& params, const f32* at) {
        if constexpr (SIDE == 3) return fmaf(params.settings.values[0], at[0] + at[2], params.settings.values[1] * at[1]);
        else return fmaf(6.0f, at[2], fmaf(4.0f, at[1] + at[3], at[0] + at[4]));
    }

    static DEVICE f32 slope(const f32* at) {
        if constexpr (SIDE == 3) return at[2] - at[0];
        else return fmaf(2.0f, at[3] - at[1], at[4] - at[0]);
    }

    static DEVICE void measure(const WindowParams& params, const T* corner, int stride, auto keep) {
        f32 slopes[RUN + SIDE - 1], sums[RUN + SIDE - 1];
#pragma unroll
        for (int row = 0; row < RUN + SIDE - 1; ++row) {
            const auto pixels = many<SIDE>([&](int i) { return real_at<T>(bit_cast<Bits<sizeof(T)>>(corner[row * Source::PITCH / int(sizeof(T)) + i * stride]), 0); });
            slopes[row] = slope(pixels.at), sums[row] = smoothed(params, pixels.at);
            if (const int r = row + 1 - SIDE; r >= 0) keep(r, {params.settings.values[2] * smoothed(params, slopes + r), slope(sums + r)});
        }
    }
};

template <class T, int SIDE>
struct Gradient {
    using D = std::conditional_t<sizeof(T) == 1, i16, f32>;

    static DEVICE void run(const WindowParams& params) {
        const Gradients<T, SIDE> gradients(params);
        const i32 x = gradients.place.x + gradients.column, y = gradients.place.y + gradients.top;
        const auto store = [&](const DevicePlane& plane, auto result) {
            if (!plane.data || x >= params.x.outputs) return;
#pragma unroll
            for (int r = 0; r < gradients.RUN; ++r)
                if (y + r < params.y.outputs) reinterpret_cast<decltype(result(float2{}))*>(row_of(plane, y + r))[x] = result(gradients.values[r]);
        };
        store(params.vectors[0], [](float2 gradient) { return truncated<D>(gradient.x); });
        store(params.vectors[1], [](float2 gradient) { return truncated<D>(gradient.y); });
        store(params.vectors[2], [&](float2 gradient) { return truncated<D>(magnitude(params, gradient)); });
        store(params.vectors[3], [](float2 gradient) { return angle(gradient); });
    }
};

// Shares something of each of a tile's gradients among the block. A detector's window is the operator's
// and a margin. A replicated border repeats the edge's gradients, as NPP's does.
template <class Value, int SIDE, int THREADS>
DEVICE Value* share(const WindowParams& params, const Gradients<u8, SIDE, THREADS>& gradients, auto value_of) {
    __shared__ Value values[GRADIENT_ROWS * GRADIENT_WIDTH];
    Value* own = values + gradients.top * GRADIENT_WIDTH + gradients.column;
#pragma unroll
    for (int r = 0; r < gradients.RUN; ++r) own[r * GRADIENT_WIDTH] = value_of(gradients.values[r]);
    __syncthreads();
    const i32 left = params.x.start + gradients.place.x + SIDE / 2, top = params.y.start + gradients.place.y + SIDE / 2;
    const bool at_edge = left < 0 || top < 0 || left + GRADIENT_WIDTH > params.x.size || top + GRADIENT_ROWS > params.y.size;
    if (at_edge && params.border == BorderRule::Replicate) {
        const int column = max(min(max(left + gradients.column, 0), params.x.size - 1) - left, 0);
#pragma unroll 1
        for (int r = 0; r < gradients.RUN; ++r) {
            const int row = max(min(max(top + gradients.top + r, 0), params.y.size - 1) - top, 0);
            if (column != gradients.column || row != gradients.top + r) own[r * GRADIENT_WIDTH] = values[row * GRADIENT_WIDTH + column];
        }
        __syncthreads();
    }
    return own;
}

template <class D, int SIDE>
DEVICE void store_detected(const WindowParams& params, const Gradients<u8, SIDE>& gradients, auto detect) {
    const i32 x = gradients.place.x + gradients.column, y = gradients.place.y + gradients.top;
    const int rows = min(min(gradients.RUN, params.y.tile - gradients.top), params.y.outputs - y);
    if (gradients.column >= params.x.tile || x >= params.x.outputs) return;
    u8* address = row_of(params.dst, y) + u64(u32(x)) * sizeof(D);
#pragma unroll 4
    for (int r = 0; r < rows; ++r, address += params.dst.step) *reinterpret_cast<D*>(global(address)) = detect(r * GRADIENT_WIDTH);
}

// A candidate is at least `bias`, and at least as strong as its two neighbours along the gradient. A strong one is at
// least `values[3]` too.
template <int SIDE, int THREADS>
struct Canny {
    static DEVICE void run(const WindowParams& params) {
        constexpr f32 TANGENT = 0.41421357f;  // of 22.5 degrees
        const Gradients<u8, SIDE, THREADS> gradients(params);
        // The magnitude, and below it the distance in the tile to a neighbour.
        const u32* cells = share<u32>(params, gradients, [&](float2 gradient) {
            const f32 x = fabsf(gradient.x), y = fabsf(gradient.y);
            const u32 diagonal = gradient.x * gradient.y > 0 ? GRADIENT_WIDTH - 1 : GRADIENT_WIDTH + 1;
            return __float_as_uint(__fadd_rz(magnitude(params, gradient), 0x1p23f)) * 256 + (y <= TANGENT * x ? 1 : x <= TANGENT * y ? GRADIENT_WIDTH : diagonal);
        });
        __shared__ TileMarks<THREADS> marks;
        const i32 x = gradients.place.x + gradients.column, rows = min(params.y.tile, params.y.outputs - gradients.place.y);
        const int own_rows = gradients.column < params.x.tile && x < params.x.outputs ? rows - gradients.top : 0;
        const i32 high = params.settings.values[3];
        u32 candidates = 0, strong = 0;
#pragma unroll
        for (int r = 0; r < gradients.RUN; ++r) {
            i32 peak = 0;
            if (r < own_rows) {
                const u32* centre = cells + (r + 1) * GRADIENT_WIDTH + 1;
                const int distance = *centre & 255;
                peak = (*centre | 255) >= max(centre[distance], centre[-distance]) ? *centre >> 8 : 0;
            }
            const u32 above_low = __ballot_sync(ALL_LANES, peak >= params.settings.bias), above_high = __ballot_sync(ALL_LANES, peak >= high);
            if (lane_id() == r) candidates = above_low, strong = above_high;
        }
        if (lane_id() < gradients.RUN) {
            const int row = gradients.top + lane_id(), half = gradients.column / WARP;
            reinterpret_cast<u32*>(marks.candidates + row)[half] = candidates, reinterpret_cast<u32*>(marks.strong + row)[half] = strong;
        }
        __syncthreads();
        const DevicePlane &words = params.vectors[0], &parents = params.vectors[1];
        const RunNodes nodes{{reinterpret_cast<u32*>(global(parents.data))}, u32(parents.scalars)};
        const u32 across = params.tiles_across.value;
        marks.settle(reinterpret_cast<Marks*>(global(words.data)), nodes, gradients.place.y / 2 * across + gradients.place.x / MARK_PIXELS, across, rows);
    }
};

// `values[3]` is the trace's weight, and `scale` multiplies the response.
template <int SIDE>
struct Harris {
    static DEVICE void run(const WindowParams& params) {
        const Gradients<u8, SIDE> gradients(params);
        const float2* cells = share<float2>(params, gradients, [](float2 gradient) { return gradient; });
        const f32 scale = params.settings.scale;
        const auto respond = [&]<int WINDOW>(int at) {
            f32 xx = 0, yy = 0, xy = 0;
#pragma unroll
            for (int i = 0; i < WINDOW * WINDOW; ++i) {
                const float2 g = cells[at + i / WINDOW * GRADIENT_WIDTH + i % WINDOW];
                xx = fmaf(g.x, g.x, xx), yy = fmaf(g.y, g.y, yy), xy = fmaf(g.x, g.y, xy);
            }
            return (xx * yy - xy * xy - params.settings.values[3] * ((xx + yy) * (xx + yy))) * scale;
        };
        if (params.x.window - SIDE == 2) store_detected<f32>(params, gradients, [&](int at) { return respond.template operator()<3>(at); });
        else store_detected<f32>(params, gradients, [&](int at) { return respond.template operator()<5>(at); });
    }
};
