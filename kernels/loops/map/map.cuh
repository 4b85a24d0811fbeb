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

// A thread's chunks of one input.
template <class Input, int N, int UNROLL, int INDEX>
struct Loaded {
    using Unit = typename Input::Unit;
    using Piece = Chunk<Unit, N>;
    static constexpr int BYTES = UNROLL * Piece::BYTES;
    static constexpr bool IS_PADDED = std::is_same_v<Input, Padded<Unit>>, IS_IMAGE = std::is_same_v<Input, Image<Unit>>, IS_CONSTANT = std::is_same_v<Input, Constant<Unit>>;
    // A stage repays its instructions only where lanes would otherwise load many single bytes at a row's ends.
    static constexpr int STAGE_BYTES = stage_bytes(IS_PADDED || (!IS_CONSTANT && sizeof(element_t<Unit>) == 1 && sizeof(Unit) < 4) ? BYTES : 0);
    Piece chunks[UNROLL] = {};
    Staged staged[1];
    bool is_staged = false;

    // It moves `stage` past what it needs. A staged image is not waited for before `finish`.
    DEVICE Loaded(const MapParams& params, u32 y, u32 warp_x, Stage& stage) : staged{{stage}} {
        const MapInput& input = params.inputs[INDEX];
        const auto each_chunk = [&](auto load) {
#pragma unroll
            for (int u = 0; u < UNROLL; ++u) chunks[u] = load(u * WARP + lane_id());
        };
        stage = stage + STAGE_BYTES;
        if constexpr (IS_PADDED) {
            const Row row = Input::row(input, y);
            const Span span = Input::span(input, row, warp_x, WARP * BYTES);
            const bool has_border = span.end - span.begin < WARP * BYTES;
            if (has_border || !span.is_aligned(Piece::ACCESS)) request(span);
            else each_chunk([&](u32 index) { return Piece::read_aligned(span.address + index * Piece::BYTES); });
            if (has_border) Input::surround(input, row, warp_x, WARP * N * UNROLL, span, staged[0]);
        } else if (IS_CONSTANT || (!IS_IMAGE && input.count)) {
            if constexpr (!IS_IMAGE) each_chunk([&](u32 index) { return Constant<Unit>::template load<N>(input, y, warp_x + index * N); });
        } else if constexpr (STAGE_BYTES) {
            const Row row{row_of(input.plane, y), u32(input.plane.scalars * sizeof(element_t<Unit>))};
            const u32 first = warp_x * sizeof(Unit);
            const auto address = [&](u32 index) { return reinterpret_cast<const element_t<Unit>*>(row.data + first + index * Piece::BYTES); };
            if (row.holds_aligned(first, WARP * BYTES, Piece::ACCESS)) each_chunk([&](u32 index) { return Piece::read_aligned(address(index)); });
            else if (Piece::BYTES <= VECTOR && row.holds_aligned(first - 4, WARP * BYTES + 8, 1)) each_chunk([&](u32 index) { return Piece::read_shifted(address(index)); });
            else request(row.span_around(first, WARP * BYTES));
        } else if constexpr (!IS_CONSTANT) {
            each_chunk([&](u32 index) { return Image<Unit>::template load<N>(input, y, warp_x + index * N); });
        }
    }

    DEVICE void request(const Span& span) {
        is_staged = true;
        staged[0].request<BYTES>(span, Piece::BYTES);
    }

    DEVICE void finish() {
        if (!is_staged) return;
        arrive(staged);
#pragma unroll
        for (int u = 0; u < UNROLL; ++u) chunks[u] = staged[0].chunk<Piece>(u * WARP + lane_id());
    }
};

// What an operation's `run` is handed.
template <class Output, int N, int UNROLL, class... Inputs>
struct Apply : Inputs... {
    typename Output::template Results<N> results[UNROLL];

    DEVICE explicit Apply(auto&&... arguments) : Inputs(arguments...)... {}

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
    if (y >= params.height) return;
    await_previous_kernel();

    Stage stage{};
    if constexpr (constexpr int ROOM = (Inputs::STAGE_BYTES + ...)) stage = Stage::at(room_of_warp<ROOM>());
    Apply<Output, N, UNROLL, Inputs...> apply(params, y, warp_x, stage);
    if ((static_cast<Inputs&>(apply).is_staged || ...)) {
        // The old alpha is loaded only once these have come, which spares registers.
        if (params.keep_alpha && u64(x) * lanes_v<Unit> < params.outputs[0].scalars) prefetch(row_of(params.outputs[0], y) + u64(x) * sizeof(Unit));
        (static_cast<Inputs&>(apply).finish(), ...);
    }
#pragma unroll
    for (int u = 0; u < UNROLL; ++u) apply.results[u].prepare(params, y, x + u * WARP * N);
    Operation::run(params.settings.as<Settings>(), apply);
#pragma unroll
    for (int u = 0; u < UNROLL; ++u) apply.results[u].store(params, y, warp_x + u * WARP * N, x + u * WARP * N);
}
