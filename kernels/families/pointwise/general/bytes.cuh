// The formulas that stay within bytes of one type, four to a word and under a mask or not.
#pragma once

#include <loops/map/outputs.cuh>

#include "../packed.cuh"
#include "segment.cuh"

struct GeneralBytes {
    static constexpr int N = 16, CHUNKS = BYTES_PER_THREAD / N, STRIDE = WARP * N;
    using Bytes = Chunk<u8, N>;

    static DEVICE Bytes load(const MapInput& input, u32 y, u32 x) {
        return input.plane.data ? Image<u8>::load<N>(input, y, x) : Constant<u8>::load<N>(input, y, x);
    }

    // The mask's flag for each of the bytes from `x` on, in pixels of C.
    template <u32 C>
    static DEVICE Bytes spread(const MapInput& mask, u32 y, u32 x) {
        // x may be a little before the row.
        const u32 pixel = (x + C * GENERAL_ALIGNMENT) / C - GENERAL_ALIGNMENT, phase = x - pixel * C;
        const Chunk<u8, 8> flags = Image<u8>::load<8>(mask, y, pixel);
        Bytes spread;
#pragma unroll
        for (int w = 0; w < Bytes::WORDS; ++w) {
            u32 owners = 0;
#pragma unroll
            for (u32 i = 0; i < 3 + C; ++i) owners |= (4 * w + i) / C << 4 * i;
            spread.words[w] = __byte_perm(flags.words[0], flags.words[1], owners >> 4 * phase);
        }
        return spread;
    }

    static DEVICE Bytes flags_of(const GeneralParams& params, u32 y, u32 x) {
        const MapInput& mask = params.inputs[2];
        if (!mask.plane.data) return {{~0u, ~0u, ~0u, ~0u}};
        if (params.settings.channels.value == 1) return Image<u8>::load<N>(mask, y, x);
        return params.settings.channels.value == 3 ? spread<3>(mask, y, x) : spread<4>(mask, y, x);
    }

    static DEVICE void apply_formula(const GeneralTerms& terms, auto apply) {
        const bool is_signed = terms.output == ElementType::I8;
        // This puts signed bytes in the order of unsigned ones.
        const u32 sign = is_signed ? 0x80808080 : 0, flip = terms.formula.formula == Formula::Min ? 0 : ~0u;
        switch (terms.formula.formula) {
            case Formula::And: return apply([](u32 a, u32 b) { return a & b; });
            case Formula::Or: return apply([](u32 a, u32 b) { return a | b; });
            case Formula::Xor: return apply([](u32 a, u32 b) { return a ^ b; });
            case Formula::Sum: return is_signed ? apply([](u32 a, u32 b) { return __vaddss4(a, b); }) : apply(packed_add<u8>);
            case Formula::Difference: return is_signed ? apply([](u32 a, u32 b) { return __vsubss4(a, b); }) : apply(packed_sub<u8>);
            case Formula::Min:
            case Formula::Max: return apply([&](u32 a, u32 b) { return packed_select(packed_less<u8>(a ^ sign, b ^ sign) ^ flip, a, b); });
            default: return;
        }
    }

    // A mask's flags are 0 outside the row. Two lanes share a sector. The whole warp stores one that has gaps, since each
    // store to a part of a sector costs as much as a whole one.
    static DEVICE void store(const GeneralParams& params, u32 y, u32 x, const Bytes& results, Bytes flags) {
        constexpr u32 EVEN_LANES = 0x55555555;
        const u32 scalars = params.outputs[0].scalars;
        u8* to = row_of(params.outputs[0], y) + i32(x - lane_id() * N);
        if (!params.inputs[2].plane.data && !Bytes::inside(x, N, scalars)) flags = Bytes::of_scalars([&](int i) { return x + i < scalars; });
        u32 gaps = 0, any_flag = 0;
#pragma unroll
        for (u32 word : flags.words) gaps |= (word - 0x01010101) & ~word & 0x80808080, any_flag |= word;
        const u32 ragged_lanes = __ballot_sync(ALL_LANES, gaps && any_flag);
        u32 ragged = (ragged_lanes | ragged_lanes >> 1) & EVEN_LANES;
        if (!gaps && !(ragged >> (lane_id() & ~1) & 1)) results.write_aligned(to + lane_id() * N);
        if (!ragged) return;
        const u8 *values = side_by_side(results), *chosen = side_by_side<1>(flags);
        for (; ragged; ragged &= ragged - 1) {
            const u32 at = (__ffs(ragged) - 1) * N + lane_id();
            const u8 value = values[at];
            if (chosen[at]) to[at] = value;
        }
    }

    static DEVICE void run(const GeneralParams& params) {
        const Segment segment(params, CHUNKS * STRIDE, 1);
        if (segment.y >= params.height) return;
        await_previous_kernel();

        const u32 x = u32(segment.x) + lane_id() * N;
        Bytes a[CHUNKS], b[CHUNKS], flags[CHUNKS];
#pragma unroll
        for (int u = 0; u < CHUNKS; ++u) a[u] = load(params.inputs[0], segment.y, x + u * STRIDE), b[u] = load(params.inputs[1], segment.y, x + u * STRIDE);
#pragma unroll
        for (int u = 0; u < CHUNKS; ++u) flags[u] = flags_of(params, segment.y, x + u * STRIDE);
        apply_formula(params.settings, [&](auto function) {
#pragma unroll
            for (int w = 0; w < CHUNKS * Bytes::WORDS; ++w) a[w / 4].words[w % 4] = function(a[w / 4].words[w % 4], b[w / 4].words[w % 4]);
        });
#pragma unroll
        for (int u = 0; u < CHUNKS; ++u) store(params, segment.y, x + u * STRIDE, a[u], flags[u]);
    }
};
