// Moves a segment, a warp's adjacent chunks, between a row and registers. The whole warp calls these.
//
// On its way through a stage a segment is shifted into line, so the row sees only aligned vectors, and one access for
// the bytes at both ends.
#pragma once

#include "chunk.cuh"
#include "stage.cuh"

// Where a segment starts, and which of its bytes are within the row.
struct Span {
    u8* address;
    i32 begin, end;

    // Whether whole accesses of that size cover it.
    DEVICE bool is_aligned(u32 access) const { return (u32(u64(address)) | begin | end) % access == 0; }

    DEVICE bool has(i32 at) const { return at >= begin && at < end; }
};

struct Row {
    u8* data;
    u32 bytes;

    DEVICE Span span(u32 first, i32 wanted) const { return {global(kept(data + first)), 0, kept(min(i32(bytes - first), wanted))}; }

    // The usual case, which is quicker to tell than a span is to work out.
    DEVICE bool holds_aligned(u32 first, u32 wanted, u32 access) const { return first < bytes && first + wanted <= bytes && (u32(u64(data)) + first) % access == 0; }

    // `first` may have wrapped round to a little before the row.
    DEVICE Span span_around(u32 first, i32 wanted) const {
        const bool is_before = first >= 3u << 30;
        return {global(kept(data + i32(first))), is_before ? i32(0 - first) : 0, is_before ? i32(min(bytes - first, u32(wanted))) : min(i32(bytes - first), wanted)};
    }
};

// How a span divides into aligned vectors and fewer than a warp of other bytes.
struct Cut {
    i32 own_vector, vector_bytes_left, own_byte;

    DEVICE explicit Cut(const Span& span) {
        const i32 first_vector = span.begin + (0 - u32(u64(span.address)) - span.begin) % VECTOR;
        const i32 vector_bytes = max(span.end - first_vector, 0) & -VECTOR, byte = span.begin + lane_id();
        own_vector = kept(first_vector + lane_id() * VECTOR), vector_bytes_left = kept(vector_bytes - lane_id() * VECTOR);
        own_byte = kept(byte < first_vector ? byte : byte + vector_bytes);
    }
};

// The chunk that starts `offset` bytes after an aligned place in a stage. A warp's lanes agree on the offset.
template <class C>
DEVICE C read_staged(Stage stage, u32 place, u32 offset, u32 swizzle) {
    C chunk;
    u32 words[C::WORDS + 4];
    const auto shift = [&](int first) {
#pragma unroll
        for (int w = 0; w < C::WORDS; ++w) chunk.words[w] = __funnelshift_r(words[first + w], words[first + w + 1], 8 * offset);
    };
    if constexpr (C::ACCESS == VECTOR) {
        const auto read = [&](int w) { (stage + swizzled(place + 4 * w, swizzle)).read<VECTOR>(words + w); };
#pragma unroll
        for (int w = 0; w < C::WORDS; w += 4) read(w);
        memcpy(chunk.words, words, sizeof chunk);
        if (offset == 0) return chunk;
        read(C::WORDS);
        if (offset < 8) offset < 4 ? shift(0) : shift(1);
        else offset < 12 ? shift(2) : shift(3);
    } else {
#pragma unroll
        for (int w = 0; w <= C::WORDS; ++w) (stage + place + (offset & ~3) + 4 * w).read<4>(words + w);
        shift(0);
    }
    return chunk;
}

// A segment on its way from memory. Nothing is waited for before `arrive`, so several can travel at once.
struct Staged {
    static constexpr u32 NOWHERE = ~0u;
    Stage stage;
    u32 offset = 0, swizzle = 0, byte = 0;
    Stage byte_place{NOWHERE};

    // It has up to MOST_BYTES for each lane. Bytes outside the span are arbitrary.
    template <int MOST_BYTES, bool IS_SHARED = false>
    DEVICE void request(const Span& span, u32 chunk_bytes = MOST_BYTES) {
        offset = u64(span.address) % LINE, swizzle = MOST_BYTES >= 4 * VECTOR ? swizzle_for(chunk_bytes) : 0;
        i32 own_vector = span.begin + lane_id() * VECTOR, bytes_left = span.end - own_vector;
        if (!span.is_aligned(VECTOR)) {
            const Cut cut(span);
            own_vector = cut.own_vector, bytes_left = cut.vector_bytes_left;
            byte_place = cut.own_byte < span.end ? place_of(cut.own_byte) : byte_place;
            if (cut.own_byte < span.end) byte = span.address[u32(cut.own_byte)];
        }
        const u8* from = kept(span.address + u32(own_vector));
        const Stage to{kept(place_of(own_vector).address)};
#pragma unroll
        for (int at = 0; at < WARP * MOST_BYTES; at += WARP * VECTOR) (to + at).copy_if<IS_SHARED>(at < bytes_left, from + at);
    }

    // Before `arrive`, the caller may set the bytes that are outside the span.
    DEVICE Stage place_of(u32 at) const { return stage + swizzled(offset + at, swizzle); }

    template <class C>
    DEVICE C chunk(u32 index = lane_id()) const { return read_staged<C>(stage, index * C::BYTES + offset / VECTOR * VECTOR, offset % VECTOR, swizzle_for(C::BYTES)); }
};

template <int COUNT>
DEVICE void arrive(const Staged (&segments)[COUNT]) {
#pragma unroll
    for (const Staged& segment : segments)
        if (segment.byte_place.address != Staged::NOWHERE) segment.byte_place.write<1>(&segment.byte);
    finish_copies();
    __syncwarp();
}

// For a segment that travels alone.
template <class C>
DEVICE C load_segment(const Span& span, Stage stage) {
    const i32 own = lane_id() * C::BYTES;
    if (C::BYTES == C::ACCESS && span.is_aligned(C::ACCESS)) return span.has(own) ? C::read_aligned(span.address + own) : C{};
    Staged alone[1] = {{stage}};
    __syncwarp();
    alone[0].request<C::BYTES>(span);
    arrive(alone);
    return alone[0].chunk<C>();
}

static __device__ __noinline__ void write_staged(Span span, Stage stage, u32 swizzle) {
    const Cut cut(span);
    if (u32 byte; cut.own_byte < span.end) {
        (stage + swizzled(cut.own_byte, swizzle)).read<1>(&byte);
        global(span.address)[u32(cut.own_byte)] = byte;
    }
    const u32 offset = u32(cut.own_vector) % VECTOR;
    u8* to = global(span.address) + u32(cut.own_vector);
#pragma unroll 1
    for (i32 at = 0; at < cut.vector_bytes_left; at += WARP * VECTOR)
        read_staged<Chunk<u32, 4>>(stage + at, cut.own_vector - offset, offset, swizzle).write_aligned(to + at);
}

template <class C>
DEVICE void store_segment(const Span& span, const C& chunk, Stage stage) {
    const i32 own = lane_id() * C::ACCESS;
    const bool is_aligned = span.is_aligned(C::ACCESS);
    if (C::BYTES == C::ACCESS && is_aligned) {
        if (span.has(own)) chunk.write_aligned(span.address + own);
        return;
    }
    if (span.end <= span.begin) return;
    // From the stage, neighbouring lanes write neighbouring addresses.
    const u32 swizzle = swizzle_for(C::BYTES);
    __syncwarp();
#pragma unroll
    for (int at = 0; at < C::BYTES; at += C::ACCESS) (stage + swizzled(lane_id() * C::BYTES + at, swizzle)).write<C::ACCESS>(chunk.words + at / 4);
    __syncwarp();
    if (!is_aligned) return write_staged(span, stage, swizzle);
    Chunk<u32, C::ACCESS / 4> pieces[C::BYTES / C::ACCESS];
    u8* to = global(kept(span.address + own));
#pragma unroll
    for (int i = 0; i < C::BYTES / C::ACCESS; ++i) (stage + swizzled(own, swizzle) + i * WARP * C::ACCESS).read<C::ACCESS>(pieces[i].words);
#pragma unroll
    for (int i = 0; i < C::BYTES / C::ACCESS; ++i)
        if (span.has(own + i * WARP * C::ACCESS)) pieces[i].write_aligned(to + i * WARP * C::ACCESS);
}

// For a segment that starts at unit `x` of a row of scalars.
template <class Unit, int N>
DEVICE void store_warp(u8* row, u32 row_scalars, u32 x, const Chunk<Unit, N>& chunk) {
    using C = Chunk<Unit, N>;
    const Row whole{row, u32(row_scalars * sizeof(element_t<Unit>))};
    const u32 first = x * sizeof(Unit);
    if (C::BYTES == C::ACCESS && whole.holds_aligned(first, WARP * C::BYTES, C::ACCESS)) return chunk.write_aligned(row + first + lane_id() * C::BYTES);
    store_segment(whole.span_around(first, WARP * C::BYTES), chunk, Stage::at(room_of_warp<stage_bytes(C::BYTES)>()));
}
