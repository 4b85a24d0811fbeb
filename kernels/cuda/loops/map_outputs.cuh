// The map loop's kinds of output. `Results` holds a thread's N results, and stores them.
#pragma once

#include "chunk.cuh"

// An output that is written whole, apart from alpha where the call keeps it.
template <class U>
struct Dense {
    using Unit = U;
    using Result = U;

    template <int N>
    struct Results {
        Chunk<U, N> chunk, old;

        DEVICE void prepare(const MapParams& params, u32 y, i32 x) {
            const Plane& plane = params.outputs[0];
            if (params.keep_alpha) old = Chunk<U, N>::load(row_of(plane, y), plane.scalars, x);
        }

        DEVICE void set(const U (&units)[N]) { chunk = Chunk<U, N>::of(units); }

        DEVICE void store(const MapParams& params, u32 y, i32 warp_x, i32 x) {
            if (params.keep_alpha) {
                constexpr int CHANNEL = lanes_v<U> == 4 ? sizeof(U) / 4 : sizeof(U);
                const u32 alpha = lanes_v<U> == 4 ? 3 : ~x & 3;
#pragma unroll
                for (int w = 0; w < chunk.WORDS; ++w) {
                    u32 kept;
                    if constexpr (CHANNEL == 1) kept = 0xffu << 8 * alpha;
                    else if constexpr (CHANNEL == 2) kept = w % 2 == alpha / 2 ? 0xffffu << alpha % 2 * 16 : 0;
                    else kept = w * 4 / CHANNEL % 4 == alpha ? ~0u : 0;
                    chunk.words[w] = (chunk.words[w] & ~kept) | (old.words[w] & kept);
                }
            }
            const Plane& plane = params.outputs[0];
            store_warp<false>(row_of(plane, y), plane.scalars, warp_x, chunk, chunk);
        }
    };
};

// An output whose pixels' channels go to separate planes.
template <class Pixel>
struct Planar {
    using Unit = element_t<Pixel>;
    using Result = Pixel;

    template <int N>
    struct Results {
        Chunk<Unit, N> chunks[lanes_v<Pixel>];

        DEVICE void prepare(const MapParams&, u32, i32) {}

        DEVICE void set(const Pixel (&pixels)[N]) {
#pragma unroll
            for (int c = 0; c < lanes_v<Pixel>; ++c)
                chunks[c] = Chunk<Unit, N>::of_scalars([&](int i) { return pixels[i][c]; });
        }

        DEVICE void store(const MapParams& params, u32 y, i32 warp_x, i32) {
#pragma unroll
            for (int c = 0; c < lanes_v<Pixel>; ++c)
                store_warp<false>(row_of(params.outputs[c], y), params.outputs[c].scalars, warp_x, chunks[c], chunks[c]);
        }
    };
};

// An output of which only some channels of some pixels are written. The others are never stored to,
// so that concurrent calls may fill them.
template <class Pixel>
struct Sparse {
    using Unit = Pixel;
    struct Result {
        Pixel value;
        u32 channels;  // a bit for each channel to write
    };

    template <int N>
    struct Results {
        Chunk<Pixel, N> chunk, selected;

        DEVICE void prepare(const MapParams&, u32, i32) {}

        DEVICE void set(const Result (&results)[N]) {
            constexpr int C = lanes_v<Pixel>;
            using Scalar = element_t<Pixel>;
            chunk = chunk.of_scalars([&](int i) { return results[i / C].value[i % C]; });
            selected = chunk.of_scalars([&](int i) { return Scalar(0 - (results[i / C].channels >> i % C & 1)); });
        }

        DEVICE void store(const MapParams& params, u32 y, i32 warp_x, i32 x) {
            const Plane& plane = params.outputs[0];
            // A store that skips alpha makes the cache read what it leaves, and whole lines come faster than those pieces.
            if (lanes_v<Pixel> == 4 && sizeof(Pixel) < 16 && params.args.mode == 0b0111 && selected.words[0]) prefetch(row_of(plane, y) + i64(x) * sizeof(Pixel));
            store_warp<true>(row_of(plane, y), plane.scalars, warp_x, chunk, selected);
        }
    };
};

// An output of which only each pixel's first channel is stored to.
template <class Pixel>
struct Strided {
    using Unit = Pixel;
    using Result = element_t<Pixel>;

    template <int N>
    struct Results {
        Result values[N];

        DEVICE void prepare(const MapParams&, u32, i32) {}

        DEVICE void set(const Result (&results)[N]) { memcpy(values, results, sizeof values); }

        // Through shared memory, neighbouring lanes write neighbouring pixels.
        DEVICE void store(const MapParams& params, u32 y, i32 warp_x, i32) {
            __shared__ __align__(16) Result stages[MAP_THREADS / WARP][WARP * N];
            Result* stage = stages[threadIdx.x / WARP];
            __syncwarp();
            Chunk<Result, N>::of(values).write_aligned(stage + lane_id() * N);
            __syncwarp();
            const u32 first = (u32(warp_x) + lane_id()) * lanes_v<Pixel>;
            Result* address = reinterpret_cast<Result*>(row_of(params.outputs[0], y)) + i32(first);
#pragma unroll
            for (int i = 0; i < N; ++i)
                if (first + i * WARP * lanes_v<Pixel> < params.outputs[0].scalars) address[i * WARP * lanes_v<Pixel>] = stage[i * WARP + lane_id()];
        }
    };
};
