// The map loop: each output unit is a function of the input units at the same place.
//
// A warp takes one segment of one row. Segments are laid out from the output's alignment, not from
// the row's start, so stores are wide at any ROI offset and inputs are shifted into line.
//
// An operation is a struct with `static DEVICE void run(const MapArgs&, auto& apply)`. It calls
// `apply(f)` once, with f a function of one unit of each input. Branching on the arguments before
// that costs once a thread, not once a unit.
#pragma once

#include "chunk.cuh"

template <class U>
struct Image {
    using Unit = U;

    template <int N>
    static DEVICE Chunk<U, N> load(const MapInput& input, u32 y, i32 x) {
        return Chunk<U, N>::load(row_of(input.plane, y), input.plane.scalars, x);
    }
};

// One value for each channel, which lets C1, C3, C4 and AC4 share a kernel.
template <class U>
struct Constant {
    using Unit = U;

    template <int N>
    static DEVICE Chunk<U, N> load(const MapInput& input, u32, i32 x) {
        const U* values = input.plane.data ? reinterpret_cast<const U*>(input.plane.data)
                                           : reinterpret_cast<const U*>(input.values);
        U units[N];
        if (input.period == 1) {
            const U value = *values;
#pragma unroll
            for (U& unit : units) unit = value;
            return Chunk<U, N>::of(units);
        }
        return input.period == 3 ? repeat<N, 3>(values, input, x) : repeat<N, 4>(values, input, x);
    }

    template <int N, u32 PERIOD>
    static DEVICE Chunk<U, N> repeat(const U* values, const MapInput& input, i32 x) {
        const u32 phase = (u32(x) + 3 * MAP_ALIGNMENT) % PERIOD;  // x may be negative
        U units[N];
#pragma unroll
        for (int i = 0; i < N; ++i) {
            const u32 channel = PERIOD == 3 ? (phase + i) - (phase + i >= 3 ? 3 : 0) : (phase + i) & (input.period - 1);
            units[i] = i < PERIOD ? values[min(channel, input.count - 1)] : units[i % PERIOD];
        }
        return Chunk<U, N>::of(units);
    }
};

template <class U>
struct ImageOrConstant {
    using Unit = U;

    template <int N>
    static DEVICE Chunk<U, N> load(const MapInput& input, u32 y, i32 x) {
        return input.count ? Constant<U>::template load<N>(input, y, x) : Image<U>::template load<N>(input, y, x);
    }
};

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
                const u32 alpha = ~x & 3;
#pragma unroll
                for (int w = 0; w < chunk.WORDS; ++w) {
                    u32 kept;
                    if constexpr (sizeof(U) == 1) kept = 0xffu << 8 * alpha;
                    else if constexpr (sizeof(U) == 2) kept = w % 2 == alpha / 2 ? 0xffffu << alpha % 2 * 16 : 0;
                    else kept = w * 4 / sizeof(U) % 4 == alpha ? ~0u : 0;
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

        DEVICE void store(const MapParams& params, u32 y, i32 warp_x, i32) {
            store_warp<true>(row_of(params.outputs[0], y), params.outputs[0].scalars, warp_x, chunk, selected);
        }
    };
};

template <class Input, int N, int UNROLL, int INDEX>
struct Loaded {
    Chunk<typename Input::Unit, N> chunks[UNROLL];

    DEVICE Loaded(const MapParams& params, u32 y, u32 x) {
#pragma unroll
        for (int u = 0; u < UNROLL; ++u) chunks[u] = Input::template load<N>(params.inputs[INDEX], y, x + u * WARP * N);
    }
};

// What an operation's `run` is handed.
template <class Output, int N, int UNROLL, class... Inputs>
struct Apply : Inputs... {
    typename Output::template Results<N> results[UNROLL];

    DEVICE Apply(const MapParams& params, u32 y, u32 x) : Inputs(params, y, x)... {}

    template <class Function>
    DEVICE void operator()(Function function) {
#pragma unroll
        for (int u = 0; u < UNROLL; ++u) {
            typename Output::Result units[N];
#pragma unroll
            for (int i = 0; i < N; ++i) units[i] = function(Inputs::chunks[u][i]...);
            results[u].set(units);
        }
    }

    // For a `function` whose int results are yet to saturate, which narrow types do two at a time.
    template <class Function>
    DEVICE void saturating(Function function) {
        using Unit = typename Output::Unit;
        constexpr int PER_WORD = 4 / sizeof(Unit);
#pragma unroll
        for (int u = 0; u < UNROLL; ++u) {
#pragma unroll
            for (int w = 0; w < N / PER_WORD; ++w) {
                Vec<i32, PER_WORD> wide;
#pragma unroll
                for (int i = 0; i < PER_WORD; ++i) wide[i] = function(Inputs::chunks[u][w * PER_WORD + i]...);
                results[u].chunk.words[w] = bit_cast<u32>(saturate_cast<Unit>(wide));
            }
        }
    }

    // For a `function` of 32-bit words that hold several units each.
    template <class Function>
    DEVICE void packed(Function function) {
#pragma unroll
        for (int u = 0; u < UNROLL; ++u) {
#pragma unroll
            for (int w = 0; w < results[u].chunk.WORDS; ++w) results[u].chunk.words[w] = function(Inputs::chunks[u].words[w]...);
        }
    }
};

// How many units lie between the previous aligned unit and `row`. The host's `lead` is its twin.
template <class Unit>
DEVICE u32 lead(const u8* row) {
    constexpr u32 POWER = sizeof(Unit) & -sizeof(Unit);
    constexpr u32 INVERSE_OF_THREE = 43;
    static_assert(3 * INVERSE_OF_THREE % MAP_ALIGNMENT == 1);
    return u32(u64(row)) / POWER * (sizeof(Unit) == POWER ? 1 : INVERSE_OF_THREE) % (MAP_ALIGNMENT / POWER);
}

// A thread takes UNROLL chunks of N units. `Inputs` are `Loaded`s.
template <class Operation, class Output, int N, int UNROLL, class... Inputs>
DEVICE void map(const MapParams& params) {
    const u32 warp = blockIdx.x * (MAP_THREADS / WARP) + threadIdx.x / WARP;
    const u32 y = quotient(warp, params.segments);
    const u32 segment = warp - y * params.segments.value;
    const u32 warp_x = segment * (WARP * N * UNROLL) - lead<typename Output::Unit>(row_of(params.outputs[0], y));
    const u32 x = warp_x + threadIdx.x % WARP * N;
    await_previous_kernel();
    if (y >= params.height) return;

    Apply<Output, N, UNROLL, Inputs...> apply(params, y, x);
#pragma unroll
    for (int u = 0; u < UNROLL; ++u) apply.results[u].prepare(params, y, x + u * WARP * N);
    Operation::run(params.args, apply);
#pragma unroll
    for (int u = 0; u < UNROLL; ++u) apply.results[u].store(params, y, warp_x + u * WARP * N, x + u * WARP * N);
}
