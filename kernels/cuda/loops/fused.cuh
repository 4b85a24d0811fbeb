// The fused map loop: a thread keeps its elements in registers, and takes them through a list of steps.
//
// Each step is the map operation's own `run`, so the results are those of separate launches, and no
// combination needs a kernel of its own. Choosing the next step costs once a thread, not once an element.
#pragma once

#include <utility>

#include "../common.cuh"
#include "fused_params.cuh"
#include "map.cuh"
#include "steps.cuh"

// A constant that is the same in every channel, and is in the parameters.
template <class U>
struct Uniform {
    using Unit = U;

    template <int N>
    static DEVICE Chunk<U, N> load(const MapInput& input, u32, i32) {
        return Chunk<U, N>::of_scalars([&](int) { return *reinterpret_cast<const U*>(input.values); });
    }
};

template <class Input>
constexpr bool is_constant = std::is_same_v<Input, Constant<typename Input::Unit>>;

// No element of the run has more than WIDEST bytes. A thread takes UNROLL chunks.
template <int WIDEST, int UNROLL>
struct Fused {
    static constexpr int N = FUSED_CHUNK_BYTES / WIDEST;

    // N elements of any type, packed from the first word on.
    struct Registers {
        u32 words[FUSED_CHUNK_BYTES / 4] = {};

        template <class Unit>
        DEVICE Chunk<Unit, N> get() const {
            Chunk<Unit, N> chunk;
            memcpy(chunk.words, words, sizeof chunk);
            return chunk;
        }

        template <class Unit>
        DEVICE void set(const Chunk<Unit, N>& chunk) {
            memcpy(words, chunk.words, sizeof chunk);
        }
    };

    // Input INDEX of a step, for one chunk. It stands where the map loop has a `Loaded`.
    template <class Input, int INDEX>
    struct Held {
        using Unit = typename Input::Unit;
        Chunk<Unit, N> chunks[1];

        DEVICE Held(const Fused& thread, u32 u, u32 x) {
            if constexpr (INDEX == 0) chunks[0] = thread.values[u].template get<Unit>();
            else if constexpr (std::is_same_v<Input, ImageOrConstant<Unit>>) chunks[0] = thread.fetched[u].template get<Unit>();
            else chunks[0] = Input::template load<N>(thread.params.operands[thread.now->operands + INDEX - 1], thread.y, x);
        }
    };

    const FusedParams& params;
    u32 y, x;
    const FusedStep* now;
    Registers values[UNROLL], fetched[UNROLL];

    // Calls `use` with an unsigned integer of that size.
    static DEVICE void with_size(u32 bytes, auto use) {
        if (WIDEST == 1 || bytes == 1) return use(u8{});
        if constexpr (WIDEST == 4)
            if (bytes == 4) return use(u32{});
        if constexpr (WIDEST > 1) use(u16{});
    }

    template <template <class> class Input>
    DEVICE void load(const MapInput& input, u32 bytes, Registers (&into)[UNROLL]) {
        with_size(bytes, [&]<class Unit>(Unit) {
#pragma unroll
            for (int u = 0; u < UNROLL; ++u) into[u].set(Input<Unit>::template load<N>(input, y, x + u * WARP * N));
        });
    }

    // `steps.cuh` calls this.
    template <class Operation, class Output, class... Inputs>
    DEVICE void step() {
        constexpr std::make_integer_sequence<int, sizeof...(Inputs)> INDICES;
        if constexpr (sizeof(typename Output::Unit) > WIDEST || ((sizeof(typename Inputs::Unit) > WIDEST && !is_constant<Inputs>) || ...))
            __builtin_unreachable();
        else if ((is_constant<Inputs> || ...) && now->uniform)
            apply<Operation, Output, std::conditional_t<is_constant<Inputs>, Uniform<typename Inputs::Unit>, Inputs>...>(INDICES);
        else
            apply<Operation, Output, Inputs...>(INDICES);
    }

    template <class Operation, class Output, class... Inputs, int... INDEX>
    DEVICE void apply(std::integer_sequence<int, INDEX...>) {
#pragma unroll
        for (int u = 0; u < UNROLL; ++u) {
            Apply<Output, N, 1, Held<Inputs, INDEX>...> apply(*this, u, x + u * WARP * N);
            Operation::run(now->args, apply);
            values[u].set(apply.results[0].chunk);
        }
    }

    static DEVICE void run(const FusedParams& params) {
        const MapParams& map = params.map;
        const u32 warp = blockIdx.x * (MAP_THREADS / WARP) + threadIdx.x / WARP, y = quotient(warp, map.segments);
        const u32 early = lead<u8>(row_of(map.outputs[0], y)) >> params.output_bytes / 2;
        const u32 warp_x = (warp - y * map.segments.value) * (WARP * N * UNROLL) - early;
        await_previous_kernel();
        if (y >= map.height) return;

        Fused thread{params, y, warp_x + lane_id() * N};
        thread.template load<Image>(map.inputs[0], params.source_bytes, thread.values);
        for (u32 i = 0; i < params.count; ++i) {
            const FusedStep& step = *(thread.now = &params.steps[i]);
            // Without this, the compiler works out every kind of step's addresses ahead of the loop, and runs out of registers.
            thread.x += step.code >> 31;
            // Before the choice of step, so that these loads are compiled once.
            if (step.fetch != FETCH_NOTHING) {
                if (step.fetch == FETCH_OWN_INPUT) memcpy(thread.fetched, thread.values, sizeof thread.values);
                else if (step.uniform) thread.template load<Uniform>(params.operands[step.operands], step.fetch, thread.fetched);
                else thread.template load<ImageOrConstant>(params.operands[step.operands], step.fetch, thread.fetched);
            }
            run_step(step.code, thread);
        }
        with_size(params.output_bytes, [&]<class Unit>(Unit) {
#pragma unroll
            for (int u = 0; u < UNROLL; ++u) {
                typename Dense<Unit>::template Results<N> results{thread.values[u].template get<Unit>()};
                results.prepare(map, y, thread.x + u * WARP * N);
                results.store(map, y, warp_x + u * WARP * N, thread.x + u * WARP * N);
            }
        });
    }
};
