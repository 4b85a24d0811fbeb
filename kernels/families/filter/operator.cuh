// The gradients that vectors, edges and corners are made from. Twin of operator.rs.
#pragma once

#include <loops/window/tile.cuh>
#include <declared/filter/operator.cuh>

DEVICE f32 squared_length(float2 gradient) { return fmaf(gradient.x, gradient.x, gradient.y * gradient.y); }

DEVICE f32 magnitude(GradientNorm norm, float2 gradient) {
    if (norm == GradientNorm::Length) return sqrtf(squared_length(gradient));
    return norm == GradientNorm::Sum ? fabsf(gradient.x) + fabsf(gradient.y) : fmaxf(fabsf(gradient.x), fabsf(gradient.y));
}

// A thread's column of a tile's gradients. Of several channels, the longest gradient is taken.
template <class T, int SIDE, int THREADS = TILE_THREADS>
struct Gradients {
    static constexpr int RUN = GRADIENT_ROWS * GRADIENT_WIDTH / THREADS, REACH = SIDE / 2;
    using Source = Tile<T, 3 * (GRADIENT_WIDTH + SIDE - 1), GRADIENT_ROWS + SIDE - 1, THREADS>;
    const Place place;
    const int column = threadIdx.x % GRADIENT_WIDTH, top = threadIdx.x / GRADIENT_WIDTH * RUN;
    float2 values[RUN];

    DEVICE Gradients(const WindowParams& params, const OperatorTerms& weights) : place(params) {
        const int channels = channel_count(params);
        await_previous_kernel();
        const int shift = Source::start_loading(params, place.x * channels, place.y, (GRADIENT_WIDTH + SIDE - 1) * channels, GRADIENT_ROWS + SIDE - 1);
        Source::finish_loading();
        const T* corner = reinterpret_cast<const T*>(Source::bytes() + top * Source::PITCH + shift) + column * channels;
        measure(weights, corner, channels, [&](int r, float2 gradient) { values[r] = gradient; });
#pragma unroll 1
        for (int channel = 1; channel < channels; ++channel) {
            measure(weights, corner + channel, channels, [&](int r, float2 gradient) {
                if (squared_length(gradient) > squared_length(values[r])) values[r] = gradient;
            });
        }
    }

    // Integers have exact gradients in either arithmetic, and in their own need fewer conversions.
    using Sum = std::conditional_t<std::is_integral_v<T>, i32, f32>;

    static DEVICE Sum multiply_add(Sum a, Sum b, Sum c) {
        if constexpr (std::is_integral_v<T>) return a * b + c;
        else return fmaf(a, b, c);
    }

    static DEVICE Sum smoothed(const OperatorTerms& weights, const Sum* at) {
        if constexpr (SIDE == 3) return multiply_add(weights.outer, at[0] + at[2], Sum(weights.middle) * at[1]);
        else if constexpr (SIDE == 5) return multiply_add(6, at[2], multiply_add(4, at[1] + at[3], at[0] + at[4]));
        else return multiply_add(20, at[3], multiply_add(15, at[2] + at[4], multiply_add(6, at[1] + at[5], at[0] + at[6])));
    }

    static DEVICE Sum slope(const Sum* at) {
        if constexpr (SIDE == 3) return at[2] - at[0];
        else if constexpr (SIDE == 5) return multiply_add(2, at[3] - at[1], at[4] - at[0]);
        else return multiply_add(5, at[4] - at[2], multiply_add(4, at[5] - at[1], at[6] - at[0]));
    }

    static DEVICE void measure(const OperatorTerms& weights, const T* corner, int stride, auto keep) {
        const auto tops = many<SIDE>([&](int i) { return corner + i * stride; });
        Sum slopes[RUN + SIDE - 1], sums[RUN + SIDE - 1];
#pragma unroll
        for (int row = 0; row < RUN + SIDE - 1; ++row) {
            const auto pixels = many<SIDE>([&](int i) -> Sum { return tops[i][row * Source::PITCH / int(sizeof(T))]; });
            slopes[row] = slope(pixels.at), sums[row] = smoothed(weights, pixels.at);
            if (const int r = row + 1 - SIDE; r >= 0) keep(r, {weights.x_sign * f32(smoothed(weights, slopes + r)), f32(slope(sums + r))});
        }
    }
};

// Shares something of each of a tile's gradients among the block. A detector's window is the operator's
// and a margin. A replicated border repeats the edge's gradients.
template <class Value, int SIDE, int THREADS>
DEVICE Value* share(const WindowParams& params, const Gradients<u8, SIDE, THREADS>& gradients, auto value_at) {
    // Threads without outputs may read a few rows beyond.
    __shared__ Value values[(GRADIENT_ROWS + 4) * GRADIENT_WIDTH];
    Value* own = values + gradients.top * GRADIENT_WIDTH + gradients.column;
#pragma unroll
    for (int r = 0; r < gradients.RUN; ++r) own[r * GRADIENT_WIDTH] = value_at(r);
    __syncthreads();
    const i32 left = params.x.start + gradients.place.x + SIDE / 2, top = params.y.start + gradients.place.y + SIDE / 2;
    const bool at_edge = left < 0 || top < 0 || left + GRADIENT_WIDTH > params.x.size || top + GRADIENT_ROWS > params.y.size;
    if (at_edge && params.border == Border::Replicate) {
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
