// The fused map loop: a thread keeps its elements in registers, and takes them through a list of steps.
//
// Each step is the map operation's own `run`, so the results are those of separate launches, and no
// combination needs a kernel of its own. Choosing the next step costs once a thread, not once an element.
#pragma once

#include <utility>

#include <base/common.cuh>
#include <declared/loops/map.cuh>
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
        u32 words[FUSED_CHUNK_BYTES / 4];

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

    const FusedParams& params;
    u32 y, x;
    Registers values[UNROLL];

    DEVICE u32 x_of(int u) const { return x + u * WARP * N; }

    // Calls `use` with an unsigned integer of that size.
    static DEVICE void with_size(u32 bytes, auto use) {
        if constexpr (WIDEST == 4)
            if (bytes == 4) return use(u32{});
        if constexpr (WIDEST > 1)
            if (bytes == 2) return use(u16{});
        use(u8{});
    }

    // A warp's lanes agree.
    template <class Unit>
    DEVICE bool has_whole_chunks(const DevicePlane& plane) const {
        return Chunk<Unit, N>::divides_row(row_of(plane, y), x, plane.scalars);
    }

    template <class Unit>
    DEVICE Unit* address_in(const DevicePlane& plane, int u) const {
        return reinterpret_cast<Unit*>(row_of(plane, y)) + i32(x) + u * WARP * N;
    }

    template <template <class> class Input, class Unit>
    DEVICE void load(const MapInput& input, Registers (&into)[UNROLL]) const {
#pragma unroll
        for (int u = 0; u < UNROLL; ++u) into[u].set(Input<Unit>::template load<N>(input, y, x_of(u)));
    }

    template <class Unit>
    DEVICE void load_image(const MapInput& input, Registers (&into)[UNROLL]) const {
        if (__builtin_expect(!has_whole_chunks<Unit>(input.plane), false)) return load<Image, Unit>(input, into);
#pragma unroll
        for (int u = 0; u < UNROLL; ++u)
            into[u].set(x_of(u) < input.plane.scalars ? Chunk<Unit, N>::read_aligned(address_in<Unit>(input.plane, u)) : Chunk<Unit, N>{});
    }

    template <class Unit>
    DEVICE void store() const {
        const DevicePlane& plane = params.map.outputs[0];
        if (__builtin_expect(!params.map.keep_alpha && has_whole_chunks<Unit>(plane), true)) {
#pragma unroll
            for (int u = 0; u < UNROLL; ++u)
                if (x_of(u) < plane.scalars) values[u].template get<Unit>().write_aligned(address_in<Unit>(plane, u));
            return;
        }
#pragma unroll
        for (int u = 0; u < UNROLL; ++u) {
            typename Dense<Unit>::template Results<N> results{values[u].template get<Unit>()};
            results.prepare(params.map, y, x_of(u));
            results.store(params.map, y, x_of(u) - lane_id() * N, x_of(u));
        }
    }

    // One step of one thread.
    struct Step {
        Fused& thread;
        const FusedStep& now;
        Registers fetched[UNROLL];

        // Input INDEX, for one chunk. It stands where the map loop has a `Loaded`.
        template <class Input, int INDEX>
        struct Held {
            using Unit = typename Input::Unit;
            Chunk<Unit, N> chunks[1];

            DEVICE Held(const Step& step, u32 u, u32 x) {
                if constexpr (INDEX == 0) chunks[0] = step.thread.values[u].template get<Unit>();
                else if constexpr (std::is_same_v<Input, ImageOrConstant<Unit>>) chunks[0] = step.fetched[u].template get<Unit>();
                else chunks[0] = Input::template load<N>(step.operand(INDEX - 1), step.thread.y, x);
            }
        };

        DEVICE const MapInput& operand(int index) const { return thread.params.operands[now.operands + index]; }

        // It fetches before the choice of operation, so that these loads are compiled once.
        DEVICE Step(Fused& thread, const FusedStep& now) : thread(thread), now(now) {
            if (now.fetch == FETCH_NOTHING) return;
            if (now.fetch == FETCH_OWN_INPUT) {
                // From `memcpy` of an array of structs, nvcc 13.0 keeps only the first.
#pragma unroll
                for (int u = 0; u < UNROLL; ++u) fetched[u] = thread.values[u];
                return;
            }
            with_size(now.fetch, [&]<class Unit>(Unit) {
                if (now.uniform) thread.template load<Uniform, Unit>(operand(0), fetched);
                else if (operand(0).count) thread.template load<Constant, Unit>(operand(0), fetched);
                else thread.template load_image<Unit>(operand(0), fetched);
            });
        }

        // `steps.cuh` calls this.
        template <class Operation, class Settings, class Output, class... Inputs>
        DEVICE void step() {
            constexpr std::make_integer_sequence<int, sizeof...(Inputs)> INDICES;
            if constexpr (sizeof(typename Output::Unit) > WIDEST || ((sizeof(typename Inputs::Unit) > WIDEST && !is_constant<Inputs>) || ...))
                __builtin_unreachable();
            else if ((is_constant<Inputs> || ...) && now.uniform)
                apply<Operation, Settings, Output, std::conditional_t<is_constant<Inputs>, Uniform<typename Inputs::Unit>, Inputs>...>(INDICES);
            else
                apply<Operation, Settings, Output, Inputs...>(INDICES);
        }

        template <class Operation, class Settings, class Output, class... Inputs, int... INDEX>
        DEVICE void apply(std::integer_sequence<int, INDEX...>) {
#pragma unroll
            for (int u = 0; u < UNROLL; ++u) {
                Apply<Output, N, 1, Held<Inputs, INDEX>...> apply(*this, u, thread.x_of(u));
                Operation::run(now.settings.template as<Settings>(), apply);
                thread.values[u].set(apply.results[0].chunk);
            }
        }
    };

    static DEVICE void run(const FusedParams& params) {
        const MapParams& map = params.map;
        const u32 warp = blockIdx.x * (MAP_THREADS / WARP) + warp_id(), y = quotient(warp, map.segments);
        const u32 early = lead<u8>(row_of(map.outputs[0], y)) >> params.output_bytes / 2;
        const u32 warp_x = (warp - y * map.segments.value) * (WARP * N * UNROLL) - early;
        // Memory would idle while the previous kernel's last warps take their steps.
        if (const u32 x = warp_x + lane_id() * N * UNROLL; y < params.first_rows && x < map.inputs[0].plane.scalars)
            prefetch(row_of(map.inputs[0].plane, y) + u64(x) * params.source_bytes);
        await_previous_kernel();
        if (y >= map.height) return;

        Fused thread{params, y, warp_x + lane_id() * N, {}};
        with_size(params.source_bytes, [&]<class Unit>(Unit) { thread.template load_image<Unit>(map.inputs[0], thread.values); });
        u32 i = 0;
        do {
            // Without this, the compiler works out every kind of step's addresses ahead of the loop, and runs out of registers.
            thread.x += params.steps[i].code >> 31;
            Step step(thread, params.steps[i]);
            run_step(step.now.code, step);
        } while (++i < params.count);
        // Otherwise parts of the store's addresses are kept from the start, in registers that the steps need.
        asm volatile("" : "+r"(thread.x));
        with_size(params.output_bytes, [&]<class Unit>(Unit) { thread.template store<Unit>(); });
    }
};
