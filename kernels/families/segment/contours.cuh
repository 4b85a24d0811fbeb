// Finds contours by ranking the cycles of cracks. Twin of contours/cpu.rs.
//
// Cracks are numbered in the order of their pixels and sides. Each looks ever further along its cycle, until it knows
// where that starts and how many points lie before the start.
#pragma once

#include <declared/segment/contours.cuh>

#include "runs/prefix_sum.cuh"

// The sides, in the order in which a contour passes a lone pixel's. Each one's crack runs the way that the next faces.
enum Side { LEFT, BOTTOM, RIGHT, TOP };
constexpr u32 NO_CRACK = ~0u;

DEVICE int facing_x(int side) { return side % 2 ? 0 : side % 4 - 1; }
DEVICE int facing_y(int side) { return side % 2 ? 2 - side % 4 : 0; }

template <class Item>
DEVICE Item* array_at(u8* data) { return reinterpret_cast<Item*>(global(data)); }

template <class T>
struct Labels {
    const ContourParams& params;

    DEVICE bool has(u32 x, u32 y) const { return x < params.width.value && y < params.height; }
    DEVICE u32 at(u32 x, u32 y) const { return min(u32(reinterpret_cast<const T*>(row_of(params.src, y))[x]), params.greatest_label); }
    DEVICE bool is(u32 label, u32 x, u32 y) const { return has(x, y) && at(x, y) == label; }
};

// A warp looks at a word for each of its lanes in turn.
template <class T>
struct MarkCracks {
    static DEVICE void run(const ContourParams& params) {
        const Labels<T> labels{params};
        const u32 first = blockIdx.x * CONTOUR_THREADS + warp_id() * WARP;
        CrackWord own{};
        await_previous_kernel();
#pragma unroll 4
        for (int turn = 0; turn < WARP; ++turn) {
            const u32 y = quotient(first + turn, params.words_across), x = (first + turn - y * params.words_across.value) * WARP + lane_id();
            // Loads that need no test can all be under way together.
            const auto near = [&](u32 x, u32 y) { return labels.at(min(x, params.width.value - 1), min(y, params.height - 1)); };
            const u32 label = near(x, y);
            const bool counts = labels.has(x, y) && (label || params.takes_zero);
#pragma unroll
            for (int side = 0; side < 4; ++side) {
                const u32 other_x = x + facing_x(side), other_y = y + facing_y(side);
                const u32 cracks = __ballot_sync(ALL_LANES, counts & (!labels.has(other_x, other_y) | (near(other_x, other_y) != label)));
                if (lane_id() == turn) own.sides[side] = cracks;
            }
        }
        const PrefixSum sum = prefix_sum<CONTOUR_THREADS>(__popc(own.sides[0]) + __popc(own.sides[1]) + __popc(own.sides[2]) + __popc(own.sides[3]));
        own.before = sum.before;
        if (first + lane_id() < params.words_across.value * params.height) array_at<CrackWord>(params.words)[first + lane_id()] = own;
        if (threadIdx.x == 0) array_at<uint2>(params.counts)[blockIdx.x] = {sum.total, 0};
    }
};

template <int THREADS>
DEVICE void prefix_sums(uint2 counts, PrefixSum& x, PrefixSum& y) {
    x = prefix_sum<THREADS>(counts.x);
    __syncthreads();
    y = prefix_sum<THREADS>(counts.y);
    __syncthreads();
}

struct ScanContourCounts {
    static DEVICE void run(const ContourParams& params) {
        uint2 *const counts = array_at<uint2>(params.counts), sum{};
        await_previous_kernel();
        for (u32 first = 0; first <= params.blocks; first += CONTOUR_SCAN_THREADS) {
            const u32 block = first + threadIdx.x;
            PrefixSum x, y;
            prefix_sums<CONTOUR_SCAN_THREADS>(block < params.blocks ? counts[block] : uint2{}, x, y);
            if (block <= params.blocks) counts[block] = {sum.x + x.before, sum.y + y.before};
            sum.x += x.total, sum.y += y.total;
        }
    }
};

// A thread finds what follows each crack of its pixel.
template <class T>
struct LinkCracks {
    static DEVICE u32 number(const ContourParams& params, u32 x, u32 y, int side) {
        const u32 index = y * params.words_across.value + x / WARP, bit = 1u << x % WARP;
        const CrackWord word = array_at<CrackWord>(params.words)[index];
        u32 before = array_at<uint2>(params.counts)[index / CONTOUR_THREADS].x + word.before;
#pragma unroll
        for (int other = 0; other < 4; ++other) before += __popc(word.sides[other] & (other < side ? 2 * bit - 1 : bit - 1));
        return before;
    }

    static DEVICE void run(const ContourParams& params) {
        const Labels<T> labels{params};
        const u32 index = blockIdx.x * (CONTOUR_THREADS / WARP) + warp_id(), y = quotient(index, params.words_across);
        const u32 x = (index - y * params.words_across.value) * WARP + lane_id();
        await_previous_kernel();
        if (y >= params.height) return;
        u32 sides = 0;
#pragma unroll
        for (int side = 0; side < 4; ++side) sides |= (array_at<CrackWord>(params.words)[index].sides[side] >> lane_id() & 1) << side;
        if (!sides) return;

        const u32 label = labels.at(x, y), first = number(params, x, y, LEFT);
        u32 crack = first, all_points = 0;
        for (u32 left = sides; left; left &= left - 1, ++crack) {
            const int side = __ffs(left) - 1, onward = (side + 1) % 4;
            const u32 ahead_x = x + facing_x(onward), ahead_y = y + facing_y(onward);
            const u32 corner_x = ahead_x + facing_x(side), corner_y = ahead_y + facing_y(side);
            const bool goes_on = !(sides >> onward & 1), turns_out = (goes_on || params.diagonals) && labels.is(label, corner_x, corner_y);
            const u32 next = turns_out ? number(params, corner_x, corner_y, (side + 3) % 4)
                             : goes_on ? number(params, ahead_x, ahead_y, side)
                                       : first + __popc(sides & ((1 << onward) - 1));
            // A step gives the pixel that it leaves, and one that it passes. A lone pixel is never left.
            u32 points = turns_out ? 1 + (goes_on && params.takes_corners) : goes_on;
            if (side == TOP && sides == 15 && all_points + points == 0) points = 1;
            all_points += points;
            array_at<Crack>(params.cracks)[crack] = {(y * params.width.value + x) * 4 + side, next, points};
            array_at<Stretch>(params.stretches)[crack] = {next, points, side % 2 ? NO_CRACK : crack, 0};
        }
    }
};

DEVICE u32 crack_of_thread() { return blockIdx.x * CONTOUR_THREADS + threadIdx.x; }

// A stretch that meets its start again has been all the way round, and has no end.
struct ExtendStretches {
    static DEVICE void run(const ContourParams& params) {
        const auto stretch = [&](u32 crack) { return bit_cast<Stretch>(array_at<uint4>(params.stretches)[crack]); };
        await_previous_kernel();
        if (crack_of_thread() >= params.crack_count) return;
        Stretch own = stretch(crack_of_thread());
        for (int i = 1; i < STRETCH_GROWTH && own.end != NO_CRACK; ++i) {
            const Stretch next = stretch(own.end);
            own.end = next.start == own.start && own.start != NO_CRACK ? NO_CRACK : next.end;
            if (next.start < own.start) own.start = next.start, own.to_start = own.points + next.to_start;
            own.points += next.points;
        }
        array_at<uint4>(params.spare)[crack_of_thread()] = bit_cast<uint4>(own);
    }
};

// The points of the contour that starts at this thread's crack, if one does, and the block's contours and points before it.
DEVICE u32 count_contours(const ContourParams& params, PrefixSum& contours, PrefixSum& points) {
    const Stretch* stretches = array_at<Stretch>(params.stretches);
    u32 count = 0;
    if (crack_of_thread() < params.crack_count && stretches[crack_of_thread()].start == crack_of_thread()) {
        const Crack crack = array_at<Crack>(params.cracks)[crack_of_thread()];
        count = crack.points + stretches[crack.next].to_start;
    }
    prefix_sums<CONTOUR_THREADS>({count != 0, count}, contours, points);
    return count;
}

struct CountContours {
    static DEVICE void run(const ContourParams& params) {
        PrefixSum contours, points;
        await_previous_kernel();
        count_contours(params, contours, points);
        if (threadIdx.x == 0) array_at<uint2>(params.counts)[blockIdx.x] = {contours.total, points.total};
    }
};

template <class T>
struct PlaceContours {
    static DEVICE void run(const ContourParams& params) {
        PrefixSum contours, points;
        await_previous_kernel();
        const u32 count = count_contours(params, contours, points);
        if (!count) return;
        const uint2 before = array_at<uint2>(params.counts)[blockIdx.x];
        const u32 place = array_at<Crack>(params.cracks)[crack_of_thread()].place, y = quotient(place / 4, params.width);
        const u32 label = Labels<T>{params}.at(place / 4 - y * params.width.value, y), first = before.y + points.before;
        // As words, so that the padding is defined too.
        array_at<uint4>(params.contours)[before.x + contours.before] = {first, count, label, place % 4 == RIGHT};
        Stretch& own = array_at<Stretch>(params.stretches)[crack_of_thread()];
        own.end = first, own.points = first + count;
    }
};

struct WriteContourPoints {
    static DEVICE void run(const ContourParams& params) {
        const Stretch* stretches = array_at<Stretch>(params.stretches);
        await_previous_kernel();
        if (crack_of_thread() >= params.crack_count) return;
        const Crack crack = array_at<Crack>(params.cracks)[crack_of_thread()];
        const Stretch own = stretches[crack_of_thread()];
        if (!crack.points) return;
        const u32 index = own.start == crack_of_thread() ? own.end : stretches[own.start].points - own.to_start;
        const int y = quotient(crack.place / 4, params.width), x = crack.place / 4 - y * params.width.value, onward = crack.place % 4 + 1;
        array_at<int2>(params.spare)[index] = {x, y};
        if (crack.points == 2) array_at<int2>(params.spare)[index + 1] = {x + facing_x(onward), y + facing_y(onward)};
    }
};
