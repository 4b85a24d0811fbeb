// A mean that keeps edges, with one weight for all of a pixel's channels. Twin of colour_bilateral.rs.
//
// The tile holds floats, with the channels apart, so only its filling and the stores depend on the element type. A
// thread has a few pixels, one below another.
#pragma once

#include <declared/filter/colour_bilateral.cuh>
#include "adaptive.cuh"

template <int COLOURS>
struct ColourBilateral {
    using Params = WindowParamsWith<ColourBilateralTerms>;
    using Colour = Many<f32, COLOURS>;
    static constexpr int TILE = COLOUR_BILATERAL_TILE, PART = COLOUR_BILATERAL_PART, SIDE = TILE + PART - 1;
    // The slack puts a pixel's channels in different banks.
    static constexpr int PLANE = SIDE * SIDE + 11;
    static constexpr int WARPS = COLOUR_BILATERAL_THREADS / WARP, ROWS = TILE / WARPS;
    static_assert(TILE == WARP);

    static DEVICE f32* tile() {
        __shared__ f32 planes[COLOURS * PLANE];
        return planes;
    }

    static DEVICE void with_element(const Params& params, auto use) {
        if (params.settings.element == ElementType::U8) use(u8());
        else if (params.settings.element == ElementType::F32) use(f32());
        else if (params.settings.element == ElementType::U16) use(u16());
        else use(i16());
    }

    // Loads the pixels that the block's outputs have under `width` x `height` of their windows.
    static DEVICE void fill(const Params& params, i32 left, i32 top, int width, int height) {
        const int channels = channel_count(params), rows = TILE + height - 1, warp = warp_id();
        const i32 y = params.y.start + top;
        const bool is_inner = y >= 0 && y + rows <= min(params.y.size, params.y.last + 1);
        with_element(params, [&]<class T>(T) {
#pragma unroll 1
            for (int scalar = lane_id(); scalar < (TILE + width - 1) * channels; scalar += WARP) {
                const int pixel = quotient(scalar, params.channels), channel = scalar - pixel * channels;
                if (channel >= COLOURS) continue;
                const SourceColumn<T> column(params, left * channels + scalar);
                f32* to = tile() + channel * PLANE + pixel;
                if (is_inner && !column.is_constant) {
                    // All loads come before any use, so that their waits overlap.
                    const auto is_wanted = [&](int j) { return j < ROWS || warp + j * WARPS < rows; };
                    const auto values = many<SIDE / WARPS>([&](int j) { return is_wanted(j) ? u32(column.load(params, y + warp + j * WARPS)) : 0; });
#pragma unroll
                    for (int j = 0; j < SIDE / WARPS; ++j) to[(warp + j * WARPS) * SIDE] = real_at<T>(values[j], 0);
                } else {
#pragma unroll 1
                    for (int row = warp; row < rows; row += WARPS) to[row * SIDE] = real_at<T>(column.at(params, top + row), 0);
                }
            }
        });
    }

    static DEVICE void run(const Params& params) {
        const Place place(params);
        const int side = params.x.window, radius = params.x.centre, first_row = warp_id() * ROWS;
        const f32* own = tile() + first_row * SIDE + lane_id();
        const auto colour_at = [](const f32* first) { return many<COLOURS>([&](int c) { return first[c * PLANE]; }); };
        Many<Colour, ROWS> centres{}, sums{};
        auto weights = many<ROWS>([](int) { return 1.0f; });
        await_previous_kernel();

        // A window of several parts has a filling of its own for the centres, before the others.
        const int parts = (side + PART - 1) / PART;
#pragma unroll 1
        for (int part = parts > 1 ? -1 : 0; part < parts * parts; ++part) {
            const int top = part < 0 ? radius : part / parts * PART, left = part < 0 ? radius : part % parts * PART;
            const int width = part < 0 ? 1 : min(PART, side - left), height = part < 0 ? 1 : min(PART, side - top);
            fill(params, place.x + left, place.y + top, width, height);
            __syncthreads();
            if (part < 0 || parts == 1) centres = many<ROWS>([&](int r) { return colour_at(own + (r + radius - top) * SIDE + radius - left); });
#pragma unroll 1
            for (int row = 0; row < height; ++row) {
                // The root of such a small integer truncates to the right one.
                const int y = top + row - radius, reach = __float2int_rz(sqrtf(radius * radius - y * y));
                const int last = min(reach, left + width - 1 - radius);
#pragma unroll 1
                for (int x = max(-reach, left - radius); x <= last; ++x) {
                    if (x == 0 && y == 0) continue;
                    const f32 power = params.settings.distance_falloff * f32(x * x + y * y);
#pragma unroll
                    for (int r = 0; r < ROWS; ++r) {
                        const Colour colour = colour_at(own + (row + r) * SIDE + x + radius - left);
                        const auto differences = many<COLOURS>([&](int c) { return colour[c] - centres[r][c]; });
                        f32 apart = fabsf(differences[0]);
#pragma unroll
                        for (int c = 1; c < COLOURS; ++c) apart += fabsf(differences[c]);
                        const f32 weight = decay(fmaf(apart * apart, params.settings.value_falloff, power));
                        sums[r] = many<COLOURS>([&](int c) { return fmaf(weight, differences[c], sums[r][c]); });
                        weights[r] += weight;
                    }
                }
            }
            if (parts > 1) __syncthreads();
        }

        const i32 x = place.x + lane_id(), y = place.y + first_row;
        if (x >= params.x.outputs) return;
        const auto means = many<ROWS>([&](int r) {
            const f32 share = 1 / weights[r];
            return many<COLOURS>([&](int c) { return fmaf(sums[r][c], share, centres[r][c]); });
        });
        with_element(params, [&]<class T>(T) {
#pragma unroll
            for (int r = 0; r < ROWS; ++r) {
                if (y + r >= params.y.outputs) break;
                T* pixel = reinterpret_cast<T*>(row_of(params.dst, y + r)) + u32(x * channel_count(params));
#pragma unroll
                for (int c = 0; c < COLOURS; ++c) pixel[c] = saturate_cast<T>(means[r][c]);
            }
        });
    }
};
