// Moves a warp's adjacent chunks between one row of one plane and registers. The whole warp calls these.
#pragma once

#include <base/chunk.cuh>
#include <declared/loops/frame.cuh>

struct Row {
    u8* data;
    u32 bytes;
};

DEVICE u32* warp_stage() {
    __shared__ __align__(16) u32 stages[FRAME_THREADS / WARP][WARP * FRAME_BYTES + 4];  // `stage_out` reads a vector beyond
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
    const u32 head = min(u32(-u64(to) % 16), bytes), vectors = (bytes - head) / 16, shift = 8 * (head % 4);
    const uint4* stage = reinterpret_cast<const uint4*>(warp_stage());
#pragma unroll 1
    for (u32 v = lane_id(); v < vectors; v += WARP) {
        const uint4 pair[2] = {stage[v], stage[v + 1]};
        auto near = bit_cast<Chunk<u32, 8>>(pair);
#pragma unroll
        for (int w = 0; w < 6; ++w) near.words[w] = head & 8 ? near.words[w + 2] : near.words[w];
#pragma unroll
        for (int w = 0; w < 5; ++w) near.words[w] = head & 4 ? near.words[w + 1] : near.words[w];
        const auto word = [&](int w) { return __funnelshift_r(near.words[w], near.words[w + 1], shift); };
        reinterpret_cast<uint4*>(global(to) + head)[v] = {word(0), word(1), word(2), word(3)};
    }
    const u32 byte = lane_id() < head ? lane_id() : lane_id() + 16 * vectors;
    if (byte < bytes) global(to)[byte] = reinterpret_cast<const u8*>(stage)[byte];
}

// A chunk at any address, from the aligned words around it. Those at its ends are read by bytes where
// they would reach out of the row.
template <class C>
DEVICE C read_unaligned(const u8* address, bool starts_row, bool ends_row) {
    const u32 offset = u64(address) % 4;
    const u32* aligned = reinterpret_cast<const u32*>(address - offset);
    const auto by_bytes = [&](int w, u32 begin, u32 end) {
        u32 word = 0;
#pragma unroll
        for (u32 i = 0; i < 4; ++i) word |= i >= begin && i < end ? reinterpret_cast<const u8*>(aligned + w)[i] << 8 * i : 0;
        return word;
    };
    u32 words[C::WORDS + 1];
#pragma unroll
    for (int w = 0; w <= C::WORDS; ++w) words[w] = (w == 0 && starts_row) || (w == C::WORDS && ends_row) ? 0 : aligned[w];
    if (starts_row) words[0] = by_bytes(0, offset, 4);
    if (ends_row) words[C::WORDS] = by_bytes(C::WORDS, 0, offset);
    C chunk;
#pragma unroll
    for (int w = 0; w < C::WORDS; ++w) chunk.words[w] = __funnelshift_r(words[w], words[w + 1], 8 * offset);
    return chunk;
}

// Each of the first `lanes` lanes gets a chunk of the row's `segment`.
template <class C>
DEVICE C load_row(Row row, u32 segment, u32 lanes, u32 unit) {
    const u32 first = segment * (WARP * C::BYTES), own = first + lane_id() * C::BYTES;
    if (first + lanes * C::BYTES > row.bytes) {
        stage_in(row, first, lanes * C::BYTES, unit);
        return C::read_aligned(warp_stage() + lane_id() * C::WORDS);
    }
    if (lane_id() >= lanes) return {};
    const u8* address = global(row.data) + own;
    if (u64(row.data) % C::ACCESS == 0) return C::read_aligned(address);
    return read_unaligned<C>(address, own == 0, own + C::BYTES + 4 > row.bytes);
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
