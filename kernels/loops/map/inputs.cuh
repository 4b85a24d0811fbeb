// The map loop's kinds of input. `load` gives the N units from `x` of row `y`, and the whole warp calls it.
#pragma once

#include <base/border.cuh>
#include <base/segment.cuh>
#include <declared/loops/map.cuh>

template <class U>
struct Image {
    using Unit = U;

    template <int N>
    static DEVICE Chunk<U, N> load(const MapInput& input, u32 y, i32 x) {
        return Chunk<U, N>::load(row_of(input.plane, y), input.plane.scalars, x);
    }
};

// One value for each channel, which lets C1, C3, C4 and AC4 share a kernel.
template <class U>
struct Constant {
    using Unit = U;

    template <int N>
    static DEVICE Chunk<U, N> load(const MapInput& input, u32, i32 x) {
        if constexpr (lanes_v<U> <= 2 && sizeof(U) <= 8) {
            if (input.period == 3) return repeat<N, 3>(first_four(input), x);
            if (input.period > 1) return repeat<N, 4>(first_four(input), x);
        }
        // Apart, so that a constant in the parameters costs no load.
        return input.plane.data ? everywhere<N>(*table(input)) : everywhere<N>(*reinterpret_cast<const U*>(input.values));
    }

    static DEVICE const U* table(const MapInput& input) { return reinterpret_cast<const U*>(global(input.plane.data)); }

    template <int N>
    static DEVICE Chunk<U, N> everywhere(U value) {
        return Chunk<U, N>::of_units([&](int) { return value; });
    }

    static DEVICE Chunk<U, 4> first_four(const MapInput& input) {
        if (input.plane.data) return Chunk<U, 4>::of_units([&](u32 i) { return table(input)[min(input.period == 2 ? i % 2 : i, input.count - 1)]; });
        Chunk<U, 4> four;
        memcpy(four.words, input.values, sizeof four);
        return four;
    }

    // Lanes differ in phase, and would read different parameters in turn. So they all read the same, and rotate them.
    template <int N, u32 PERIOD>
    static DEVICE Chunk<U, N> repeat(const Chunk<U, 4>& four, i32 x) {
        const u32 phase = (u32(x) + 3 * MAP_ALIGNMENT) % PERIOD;  // x may be negative
        constexpr int UNIT = sizeof(U) / 4;
        Chunk<U, N> chunk;
#pragma unroll
        for (int w = 0; w < chunk.WORDS; ++w) {
            if constexpr (sizeof(U) < 4) {
                chunk.words[w] = __byte_perm(four.words[0], four.words[four.WORDS - 1], selectors(PERIOD, w) >> 16 * phase);
            } else {
                const auto later = [&](int units) { return four.words[(w + units * UNIT) % (PERIOD * UNIT)]; };
                chunk.words[w] = phase & 2 ? (PERIOD == 4 && phase & 1 ? later(3) : later(2)) : (phase & 1 ? later(1) : later(0));
            }
        }
        return chunk;
    }

    // Which bytes of the constants make up a chunk's word: 16 bits for each phase.
    static DEVICE u64 selectors(u32 period, int word) {
        u64 all = 0;
#pragma unroll
        for (int i = 0; i < 16; ++i) all |= u64((i / 4 * sizeof(U) + 4 * word + i % 4) % (period * sizeof(U))) << 4 * i;
        return all;
    }
};

// An image if its `count` is 0.
template <class U>
struct ImageOrConstant {
    using Unit = U;
};

// Blocks with a padded input that a multiprocessor holds. Its rare edges would take registers that the loads need more.
constexpr int PADDED_BLOCKS = 6;

// An image that lies at some place in the output's frame, with a border around it.
template <class U>
struct Padded {
    using Unit = U;

    // It is empty in a constant border.
    static DEVICE Row row(const MapInput& input, u32 y) {
        const Placement& place = input.placement;
        const bool is_blank = place.border == Border::Constant && !is_inside(y - place.top, place.height);
        return {row_of(input.plane, border_index(y - place.top, place.height, place.border)), is_blank ? 0 : u32(input.plane.scalars * sizeof(U))};
    }

    static DEVICE Span span(const MapInput& input, Row row, i32 warp_x, i32 wanted) {
        const i64 first = (warp_x - i64(input.placement.left) * input.period) * i64(sizeof(U));
        return row.span_around(min(max(first, i64(-wanted)), i64(row.bytes)), wanted);
    }

    // Sets those of a staged segment's `units` that are in the output but not in the `span`. A lane takes one at a time.
    static DEVICE void surround(const MapInput& input, Row row, i32 warp_x, i32 units, const Span& span, const Staged& staged) {
        const Placement& place = input.placement;
        const i32 first = min(-i64(min(warp_x, 0)), i64(units)), last = min(i64(place.row_units) - warp_x, i64(units));
        const i32 inner = span.begin / sizeof(U), inner_units = max(span.end - span.begin, 0) / sizeof(U);
        const i32 gap = max(inner, first), skipped = max(inner + inner_units - gap, 0);
        const u32 channels = input.period;
        for (i32 i = first + lane_id(); i + (i >= gap ? skipped : 0) < last; i += WARP) {
            const u32 at = i + (i >= gap ? skipped : 0), unit = warp_x + at;
            const u32 pixel = channels == 3 ? unit / 3 : unit >> channels / 2, channel = unit - pixel * channels;
            u32 value;
            if (place.border == Border::Constant) value = reinterpret_cast<const U*>(input.values)[channel];
            else value = reinterpret_cast<const U*>(global(row.data))[border_index(pixel - place.left, place.width, place.border) * channels + channel];
            staged.place_of(at * sizeof(U)).write<sizeof(U)>(&value);
        }
    }
};
