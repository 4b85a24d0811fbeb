// Moves a thread's run of units between a row and registers, in the widest accesses that the
// address allows and without touching a byte outside the row. A unit is a scalar or a Vec.
#pragma once

#include "common.cuh"

// Takes every fourth channel, from channel `alpha` on, from `old`.
template <int CHANNEL_BYTES, int WORDS>
DEVICE void restore_alpha(u32 (&words)[WORDS], const u32 (&old)[WORDS], u32 alpha = 3) {
#pragma unroll
    for (int w = 0; w < WORDS; ++w) {
        u32 kept;
        if constexpr (CHANNEL_BYTES == 1) kept = 0xffu << 8 * alpha;
        else if constexpr (CHANNEL_BYTES == 2) kept = w % 2 == alpha / 2 ? 0xffffu << alpha % 2 * 16 : 0;
        else kept = w * 4 / CHANNEL_BYTES % 4 == alpha ? ~0u : 0;
        words[w] = (words[w] & ~kept) | (old[w] & kept);
    }
}

template <class Unit, int N>
struct Chunk {
    using Scalar = element_t<Unit>;
    static constexpr int SCALARS = N * lanes_v<Unit>;
    static constexpr int BYTES = N * sizeof(Unit);
    static constexpr int WORDS = BYTES / 4;
    static constexpr int ACCESS = BYTES % 16 == 0 ? 16 : BYTES % 8 == 0 ? 8 : 4;
    using Access = std::conditional_t<ACCESS == 16, uint4, std::conditional_t<ACCESS == 8, uint2, u32>>;
    static_assert(BYTES % 4 == 0);

    // Words, not units, so that narrow scalars stay packed across branches.
    u32 words[WORDS];

    DEVICE Scalar scalar(int i) const {
        if constexpr (sizeof(Scalar) == 1) return Scalar(__byte_perm(words[i / 4], 0, 0x4440 + i % 4));
        else if constexpr (sizeof(Scalar) == 2) return bit_cast<Scalar>(u16(words[i / 2] >> i % 2 * 16));
        else if constexpr (sizeof(Scalar) == 4) return bit_cast<Scalar>(words[i]);
        else return bit_cast<Scalar>(uint2{words[2 * i], words[2 * i + 1]});
    }

    DEVICE Unit operator[](int i) const {
        Scalar scalars[lanes_v<Unit>];
#pragma unroll
        for (int lane = 0; lane < lanes_v<Unit>; ++lane) scalars[lane] = scalar(i * lanes_v<Unit> + lane);
        return bit_cast<Unit>(scalars);
    }

    // `at(i)` gives scalar i.
    template <class At>
    static DEVICE Chunk of_scalars(At at) {
        Chunk chunk;
#pragma unroll
        for (int w = 0; w < WORDS; ++w) {
            if constexpr (sizeof(Scalar) == 1) {
                const u32 low = __byte_perm(at(4 * w), at(4 * w + 1), 0x40);
                chunk.words[w] = __byte_perm(low, __byte_perm(at(4 * w + 2), at(4 * w + 3), 0x40), 0x5410);
            } else if constexpr (sizeof(Scalar) == 2) {
                chunk.words[w] = __byte_perm(bit_cast<u16>(at(2 * w)), bit_cast<u16>(at(2 * w + 1)), 0x5410);
            } else if constexpr (sizeof(Scalar) == 4) {
                chunk.words[w] = bit_cast<u32>(at(w));
            } else if (w % 2 == 0) {
                const uint2 halves = bit_cast<uint2>(at(w / 2));
                chunk.words[w] = halves.x, chunk.words[w + 1] = halves.y;
            }
        }
        return chunk;
    }

    static DEVICE Chunk of(const Unit (&units)[N]) {
        return of_scalars([&](int i) {
            if constexpr (lanes_v<Unit> == 1) return bit_cast<Scalar>(units[i]);
            else return units[i / lanes_v<Unit>][i % lanes_v<Unit>];
        });
    }

    // `at(i)` gives unit i.
    template <class At>
    static DEVICE Chunk of_units(At at) {
        Unit units[N];
#pragma unroll
        for (int i = 0; i < N; ++i) units[i] = at(i);
        return of(units);
    }

    static DEVICE Chunk read_aligned(const void* address) {
        Access parts[BYTES / ACCESS];
#pragma unroll
        for (int i = 0; i < BYTES / ACCESS; ++i) parts[i] = static_cast<const Access*>(address)[i];
        return bit_cast<Chunk>(parts);
    }

    DEVICE void write_aligned(void* address) const {
#pragma unroll
        for (int i = 0; i < BYTES / ACCESS; ++i) {
            Access part;
            memcpy(&part, words + i * (ACCESS / 4), ACCESS);
            static_cast<Access*>(address)[i] = part;
        }
    }

    // The chunk that starts at unit `x`, which may lie before the row. Scalars outside the row are 0.
    static DEVICE Chunk load(const u8* row, u32 row_scalars, i32 x) {
        const u32 first = u32(x) * lanes_v<Unit>;
        const Scalar* address = reinterpret_cast<const Scalar*>(row) + i32(first);
        if (inside(first, SCALARS, row_scalars) && u64(address) % ACCESS == 0) return read_aligned(address);

        constexpr int SLACK = sizeof(Scalar) < 4 ? 4 / sizeof(Scalar) : 0;
        if (inside(first - SLACK, SCALARS + 2 * SLACK, row_scalars)) return read_shifted(address);
        return of_scalars([&](int i) { return first + i < row_scalars ? address[i] : Scalar{}; });
    }

    // Positions before the row have wrapped to more than any row holds.
    static DEVICE bool inside(u32 first, u32 count, u32 row_scalars) {
        return first < row_scalars && first + count <= row_scalars;
    }

    // Whether the chunks in step with scalar `first` are aligned, and none straddles an end of the row.
    // `address` is that of any of them.
    static DEVICE bool divides_row(const void* address, u32 first, u32 row_scalars) {
        return (u32(u64(address)) % ACCESS | (first | row_scalars) % SCALARS) == 0;
    }

    // Reads the aligned words around the chunk, so up to a word on either side must be in the row.
    static DEVICE Chunk read_shifted(const Scalar* address) {
        const u32 offset = sizeof(Scalar) < 4 ? u64(address) % 4 : 0;
        const u32* aligned = reinterpret_cast<const u32*>(reinterpret_cast<const u8*>(address) - offset);
        Chunk chunk;
#pragma unroll
        for (int w = 0; w < WORDS; ++w) {
            if constexpr (sizeof(Scalar) < 4) chunk.words[w] = __funnelshift_r(aligned[w], aligned[w + 1], 8 * offset);
            else chunk.words[w] = aligned[w];
        }
        return chunk;
    }
};
