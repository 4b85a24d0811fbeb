// Visits every element of one or two images. The grid's threads stride over the rows' chunks.
//
// A thread meets the same channel at the same place of every chunk, so it keeps four slots, and one
// kernel serves every channel count. The order depends on the size alone, not on the alignment.
#pragma once

#include <base/chunk.cuh>
#include <declared/loops/reduce.cuh>

constexpr int SLOTS = 4;

// What is loaded for an element. Chunks hold words, so a 64-bit scalar is two.
template <class T>
using Loadable = std::conditional_t<sizeof(element_t<T>) == 8, Vec<u32, 2 * lanes_v<T>>, T>;

template <class T, int N = WALK_CHUNK_BYTES / sizeof(T)>
using ChunkOf = Chunk<Loadable<T>, N>;

// The second image's elements may be wider than the first's.
template <class T, class Second = T>
struct Walk {
    static constexpr int N = WALK_CHUNK_BYTES / sizeof(Second);
    static constexpr u32 WHOLE = (1u << N) - 1;
    using Loaded = ChunkOf<T, N>;

    const WalkParams& params;
    u32 chunk, y;

    DEVICE explicit Walk(const WalkParams& params) : params(params) {
        const u32 thread = blockIdx.x * WALK_THREADS + threadIdx.x;
        y = quotient(thread, params.chunks);
        chunk = thread - y * params.chunks.value;
    }

    DEVICE u32 channel_of(int slot) const {
        const u32 x = chunk * N + slot;
        return x - quotient(x, params.channels) * params.channels.value;
    }

    // Calls `visit(slot, a, b, x, y)`, where x counts elements. Rows come in order. With one operand, b is a.
    // A FLAT walk has one channel and one slot.
    template <int OPERANDS, bool MASKED, bool FLAT, class Visit>
    DEVICE void run(Visit visit) {
        run_chunks<OPERANDS, MASKED, FLAT>([&]<int PERIOD>(const auto& first, const auto& second, u32 chosen, u32 x, u32 y) {
            each<PERIOD>(first, second, chosen, x, y, visit);
        });
    }

    // The same for the elements of one chunk.
    template <int PERIOD, class Visit>
    static DEVICE void each(const Loaded& first, const ChunkOf<Second>& second, u32 chosen, u32 x, u32 y, Visit visit) {
#pragma unroll
        for (int i = 0; i < N; ++i) {
            const T a = bit_cast<T>(first[i]);
            const Second b = bit_cast<Second>(second[i]);
            if (chosen & 1u << i) visit(i % PERIOD, a, b, x + i, y);
        }
    }

    // Calls `visit<PERIOD>(a, b, chosen, x, y)` for chunks. Element i counts if bit i of `chosen` is set, and has slot i % PERIOD.
    template <int OPERANDS, bool MASKED, bool FLAT, class Visit>
    DEVICE void run_chunks(Visit visit) {
        // It takes about 64 bytes of loads in flight a thread to keep memory busy.
        constexpr int UNROLL = 4 / OPERANDS;
        while (y < params.height) {
            Loaded firsts[UNROLL] = {};
            ChunkOf<Second> seconds[UNROLL] = {};
            u32 xs[UNROLL], ys[UNROLL], chosen[UNROLL] = {};
#pragma unroll
            for (int u = 0; u < UNROLL; ++u) {
                xs[u] = chunk * N, ys[u] = y;
                const u32 elements = y + 1 == params.height ? params.last_elements : params.elements;
                if (y < params.height && xs[u] < elements) {
                    firsts[u] = load<T>(0, elements, xs[u]);
                    if constexpr (OPERANDS == 2) seconds[u] = load<Second>(1, elements, xs[u]);
                    chosen[u] = (1u << min(elements - xs[u], N)) - 1;
                }
                advance();
            }
            if constexpr (MASKED)
                if (params.mask.data) apply_mask(xs, ys, chosen);

            const auto visit_all = [&]<int PERIOD>() {
#pragma unroll
                for (int u = 0; u < UNROLL; ++u) {
                    if constexpr (OPERANDS == 1) seconds[u] = firsts[u];
                    if (chosen[u]) visit.template operator()<PERIOD>(firsts[u], seconds[u], chosen[u], xs[u], ys[u]);
                }
            };
            if constexpr (FLAT) visit_all.template operator()<1>();
            else if (params.channels.value == 3) visit_all.template operator()<3>();
            else visit_all.template operator()<SLOTS>();
        }
    }

  private:
    template <class Element>
    DEVICE ChunkOf<Element, N> load(int source, u32 elements, u32 x) const {
        return ChunkOf<Element, N>::load(row_of(params.sources[source], y), elements * lanes_v<Loadable<Element>>, x);
    }

    DEVICE void advance() {
        chunk += params.advance_x, y += params.advance_y;
        if (chunk >= params.chunks.value) chunk -= params.chunks.value, ++y;
    }

    // Clears the bit of each element whose pixel's mask is zero.
    template <int UNROLL>
    DEVICE void apply_mask(const u32 (&xs)[UNROLL], const u32 (&ys)[UNROLL], u32 (&chosen)[UNROLL]) const {
        const DevicePlane& mask = params.mask;
        const u32 channels = params.channels.value;
        if (N >= 4 && channels == 1) {
            using Bytes = Chunk<u8, N < 4 ? 4 : N>;
            Bytes bytes[UNROLL] = {};
#pragma unroll
            for (int u = 0; u < UNROLL; ++u)
                if (chosen[u]) bytes[u] = Bytes::load(row_of(mask, ys[u]), mask.scalars, xs[u]);
#pragma unroll
            for (int u = 0; u < UNROLL; ++u) {
                u32 bits = 0;
                // The product gathers a bit of each byte into the top four.
#pragma unroll
                for (int w = 0; w < N / 4; ++w) bits |= __vsetne4(bytes[u].words[w], 0) * 0x10204080 >> 28 << 4 * w;
                chosen[u] &= bits;
            }
            return;
        }
#pragma unroll
        for (int u = 0; u < UNROLL; ++u) {
            const u32 first = quotient(xs[u], params.channels), lead = xs[u] - first * channels;
            const u32 wanted = chosen[u] << lead, pixel = (1u << channels) - 1;
            const u8* bytes = row_of(mask, ys[u]) + first;
            u32 bits = 0;
#pragma unroll
            for (int i = 0; i < (N < 4 ? 2 : N / 2); ++i) {
                const u32 elements = pixel << i * channels;
                if (wanted & elements && bytes[i]) bits |= elements;
            }
            chosen[u] &= bits >> lead;
        }
    }
};
