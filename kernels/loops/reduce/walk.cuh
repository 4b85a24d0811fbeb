// Visits every element of one or two images. The grid's threads stride over the rows' chunks.
//
// A thread meets the same channel at the same place of every chunk, so it keeps four slots, and one
// kernel serves every channel count. The order depends on the size alone, not on the alignment.
#pragma once

#include <base/chunk.cuh>
#include <declared/loops/reduce.cuh>

constexpr int SLOTS = 4;

// What is loaded for an element. Chunks hold words, so an f64 is two.
template <class T>
using Loadable = std::conditional_t<std::is_same_v<T, f64>, Vec<u32, 2>, T>;

template <class T>
struct Walk {
    static constexpr int N = WALK_CHUNK_BYTES / sizeof(T);
    using Loaded = Chunk<Loadable<T>, N>;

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
        run_chunks<OPERANDS, MASKED, FLAT>([&]<int PERIOD>(const Loaded& first, const Loaded& second, u32 chosen, u32 x, u32 y) {
#pragma unroll
            for (int i = 0; i < N; ++i) {
                const T a = bit_cast<T>(first[i]), b = bit_cast<T>(second[i]);
                if (chosen & 1u << i) visit(i % PERIOD, a, b, x + i, y);
            }
        });
    }

    // Calls `visit<PERIOD>(a, b, chosen, x, y)` for chunks. Element i counts if bit i of `chosen` is set, and has slot i % PERIOD.
    template <int OPERANDS, bool MASKED, bool FLAT, class Visit>
    DEVICE void run_chunks(Visit visit) {
        // It takes about 64 bytes of loads in flight a thread to keep memory busy.
        constexpr int UNROLL = 4 / OPERANDS;
        while (y < params.height) {
            Loaded loaded[UNROLL][OPERANDS] = {};
            u32 xs[UNROLL], ys[UNROLL], chosen[UNROLL] = {};
#pragma unroll
            for (int u = 0; u < UNROLL; ++u) {
                xs[u] = chunk * N, ys[u] = y;
                if (y < params.height && xs[u] < params.elements) {
#pragma unroll
                    for (int i = 0; i < OPERANDS; ++i)
                        loaded[u][i] = Loaded::load(row_of(params.sources[i], y), params.sources[i].scalars, xs[u]);
                    chosen[u] = (1u << min(params.elements - xs[u], N)) - 1;
                }
                advance();
            }
            if constexpr (MASKED)
                if (params.mask.data) apply_mask(xs, ys, chosen);

            const auto visit_all = [&]<int PERIOD>() {
#pragma unroll
                for (int u = 0; u < UNROLL; ++u)
                    if (chosen[u]) visit.template operator()<PERIOD>(loaded[u][0], loaded[u][OPERANDS - 1], chosen[u], xs[u], ys[u]);
            };
            if constexpr (FLAT) visit_all.template operator()<1>();
            else if (params.channels.value == 3) visit_all.template operator()<3>();
            else visit_all.template operator()<SLOTS>();
        }
    }

  private:
    DEVICE void advance() {
        chunk += params.advance_x, y += params.advance_y;
        if (chunk >= params.chunks.value) chunk -= params.chunks.value, ++y;
    }

    // Clears the bit of each element whose pixel's mask is zero.
    template <int UNROLL>
    DEVICE void apply_mask(const u32 (&xs)[UNROLL], const u32 (&ys)[UNROLL], u32 (&chosen)[UNROLL]) const {
        const DevicePlane& mask = params.mask;
        const u32 channels = params.channels.value;
        if (channels == 1) {
            Chunk<u8, N> bytes[UNROLL] = {};
#pragma unroll
            for (int u = 0; u < UNROLL; ++u)
                if (chosen[u]) bytes[u] = Chunk<u8, N>::load(row_of(mask, ys[u]), mask.scalars, xs[u]);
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
            for (int i = 0; i < N / 2; ++i) {
                const u32 elements = pixel << i * channels;
                if (wanted & elements && bytes[i]) bits |= elements;
            }
            chosen[u] &= bits >> lead;
        }
    }
};
