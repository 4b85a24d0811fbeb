// Moves a warp's adjacent chunks between one row of one plane and registers. The whole warp calls these.
#pragma once

#include "chunk.cuh"
#include "colour_params.cuh"

struct Row {
    u8* data;
    u32 bytes;
};

DEVICE u32* warp_stage() {
    __shared__ __align__(16) u32 stages[FRAME_THREADS / WARP][WARP * FRAME_BYTES];
    return stages[threadIdx.x / WARP];
}

// Copies `bytes` from `first` on. Past the row's end, its last `unit` bytes repeat.
static __device__ __noinline__ void stage_in(Row row, u32 first, u32 bytes, u32 unit) {
    u32* stage = warp_stage();
    const u32 offset = (u64(row.data) + first) % 4, words = bytes / 4;
    const u32* aligned = reinterpret_cast<const u32*>(global(row.data) + first - offset);
    // These words come from aligned pairs that lie within the row.
    const u32 begin = first < offset, end = max(min(i32(row.bytes - first + offset) / 4 - 1, i32(words)), i32(begin));
    __syncwarp();
#pragma unroll 4
    for (u32 w = begin + lane_id(); w < end; w += WARP) stage[w] = __funnelshift_r(aligned[w], aligned[w + 1], 8 * offset);
    for (u32 i = lane_id(); i < 4 * begin + bytes - 4 * end; i += WARP) {
        const u32 byte = i < 4 * begin ? i : i + 4 * (end - begin), at = first + byte;
        const i32 from = at < row.bytes ? at : row.bytes - unit + (at - row.bytes) % unit;
        reinterpret_cast<u8*>(stage)[byte] = from < 0 ? 0x80 : global(row.data)[from];
    }
    __syncwarp();
}

static __device__ __noinline__ void stage_out(u8* to, u32 bytes) {
    const u32* stage = warp_stage();
    const u32 head = min(u32(-u64(to) % 4), bytes), words = (bytes - head) / 4;
    u32* aligned = reinterpret_cast<u32*>(global(to) + head);
#pragma unroll 4
    for (u32 w = lane_id(); w < words; w += WARP) aligned[w] = __funnelshift_r(stage[w], stage[w + (head > 0)], 8 * head);
    const u32 byte = lane_id() < head ? lane_id() : lane_id() + 4 * words;
    if (byte < bytes) global(to)[byte] = reinterpret_cast<const u8*>(stage)[byte];
}

// Each of the first `lanes` lanes gets a chunk of the row's `segment`.
template <class C>
DEVICE C load_row(Row row, u32 segment, u32 lanes, u32 unit) {
    const u32 first = segment * (WARP * C::BYTES);
    const u8* address = global(row.data) + first;
    C chunk{};
    if (u64(address) % C::ACCESS == 0 && first + lanes * C::BYTES <= row.bytes) {
        if (lane_id() < lanes) chunk = C::read_aligned(address + lane_id() * C::BYTES);
        return chunk;
    }
    stage_in(row, first, lanes * C::BYTES, unit);
    return C::read_aligned(warp_stage() + lane_id() * C::WORDS);
}

template <class C>
DEVICE void store_row(Row row, u32 segment, const C& chunk) {
    using Access = typename C::Access;
    const u32 first = segment * (WARP * C::BYTES), bytes = min(row.bytes - first, WARP * C::BYTES);
    u8* address = global(row.data) + first;
    const bool aligned = (u32(u64(address)) | bytes) % C::ACCESS == 0;
    if (C::BYTES == C::ACCESS && aligned) {
        if (lane_id() * C::BYTES < bytes) chunk.write_aligned(address + lane_id() * C::BYTES);
        return;
    }
    // Through shared memory, neighbouring lanes write neighbouring addresses.
    u32* stage = warp_stage();
    __syncwarp();
    chunk.write_aligned(stage + lane_id() * C::WORDS);
    __syncwarp();
    if (!aligned) return stage_out(address, bytes);
#pragma unroll
    for (int i = 0; i < C::BYTES / C::ACCESS; ++i) {
        const u32 at = i * WARP + lane_id();
        if (at * C::ACCESS < bytes) reinterpret_cast<Access*>(address)[at] = reinterpret_cast<Access*>(stage)[at];
    }
}

// The chunk whose scalar `i` is scalar `source(i)` of `from`, in one permute for each word it draws on.
template <class To, class From, class Source>
DEVICE To rearranged(const From& from, Source source) {
    constexpr int SIZE = sizeof(typename To::Scalar);
    To to;
#pragma unroll
    for (int w = 0; w < To::WORDS; ++w) {
        if constexpr (SIZE == 4) {
            to.words[w] = from.words[source(w)];
        } else if constexpr (SIZE == 2) {
            const int a = source(2 * w), b = source(2 * w + 1);
            to.words[w] = __byte_perm(from.words[a / 2], from.words[b / 2], 0x5410 + a % 2 * 0x22 + b % 2 * 0x2200);
        } else {
            const int a = source(4 * w), b = source(4 * w + 1), c = source(4 * w + 2), d = source(4 * w + 3);
            const int other = b / 4 != a / 4 ? b / 4 : c / 4 != a / 4 ? c / 4 : d / 4;
            const auto is_known = [&](int byte) { return byte / 4 == a / 4 || byte / 4 == other; };
            const auto nibble = [&](int byte) { return byte % 4 + (byte / 4 == a / 4 ? 0 : 4); };
            u32 word = __byte_perm(from.words[a / 4], from.words[other], nibble(a) | nibble(b) << 4 | nibble(c) << 8 | nibble(d) << 12);
            const bool together = !is_known(c) && d / 4 == c / 4;
            if (!is_known(c)) word = __byte_perm(word, from.words[c / 4], 0x410 + c % 4 * 0x100 + (together ? 4 + d % 4 : 3) * 0x1000);
            if (!is_known(d) && !together) word = __byte_perm(word, from.words[d / 4], 0x4210 + d % 4 * 0x1000);
            to.words[w] = word;
        }
    }
    return to;
}
