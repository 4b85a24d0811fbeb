// The map loop: each output unit is a function of the input units at the same place.
//
// A warp takes one segment of one row. Segments are laid out from the output's alignment, not from
// the row's start, so stores are wide at any ROI offset and inputs are shifted into line.
//
// An operation is a struct with `static DEVICE void run(const Settings&, auto& apply)`. It calls
// `apply(f)` once, with f a function of one unit of each input. Branching on the arguments before
// that costs once a thread, not once a unit.
#pragma once

#include "inputs.cuh"
#include "outputs.cuh"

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

    DEVICE Apply(const auto& source, u32 y, u32 x) : Inputs(source, y, x)... {}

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

    // For a `function` whose f32 results are yet to be rounded to f16, which newer GPUs do two at a time.
    template <class Function>
    DEVICE void halved(Function function) {
#if __CUDA_ARCH__ >= 800
#pragma unroll
        for (int u = 0; u < UNROLL; ++u) {
#pragma unroll
            for (int w = 0; w < N / 2; ++w) {
                const f32 low = function(Inputs::chunks[u][2 * w]...), high = function(Inputs::chunks[u][2 * w + 1]...);
                asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(results[u].chunk.words[w]) : "f"(high), "f"(low));
            }
        }
#else
        (*this)([&](auto... x) { return saturate_cast<f16>(function(x...)); });
#endif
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

    // For a `function` that takes each input's unit as one word.
    template <class Function>
    DEVICE void of_words(Function function) {
#pragma unroll
        for (int u = 0; u < UNROLL; ++u) results[u].chunk = results[u].chunk.of_units([&](int i) { return function(Inputs::chunks[u].words[i]...); });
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
template <class Operation, class Settings, class Output, int N, int UNROLL, class... Inputs>
DEVICE void map(const MapParams& params) {
    using Unit = typename Output::Unit;
    const u32 warp = blockIdx.x * (MAP_THREADS / WARP) + threadIdx.x / WARP;
    const u32 y = quotient(warp, params.segments);
    const u32 segment = warp - y * params.segments.value;
    const u32 warp_x = segment * (WARP * N * UNROLL) - lead<Unit>(row_of(params.outputs[0], y));
    const u32 x = warp_x + threadIdx.x % WARP * N;
    await_previous_kernel();
    if (y >= params.height) return;

    // A padded input is mostly shifted into line, and so is waited for before the old alpha is loaded.
    if constexpr ((std::is_same_v<Inputs, Loaded<Padded<Unit>, N, UNROLL, 0>> || ...))
        if (params.keep_alpha && x < params.outputs[0].scalars) prefetch(row_of(params.outputs[0], y) + u64(x) * sizeof(Unit));
    Apply<Output, N, UNROLL, Inputs...> apply(params, y, x);
#pragma unroll
    for (int u = 0; u < UNROLL; ++u) apply.results[u].prepare(params, y, x + u * WARP * N);
    Operation::run(params.settings.as<Settings>(), apply);
#pragma unroll
    for (int u = 0; u < UNROLL; ++u) apply.results[u].store(params, y, warp_x + u * WARP * N, x + u * WARP * N);
}
