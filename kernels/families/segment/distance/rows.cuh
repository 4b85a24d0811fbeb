// The second pass of a distance transform: the column of each pixel's nearest site. Twin of distance/rows.rs, which
// explains it. A warp takes a few groups of a row's pixels.
#pragma once

#include <base/common.cuh>
#include <declared/segment/distance.cuh>

template <class T>
DEVICE T least_in_warp(T value) {
    for (int apart = WARP / 2; apart > 0; apart /= 2) value = min(value, __shfl_xor_sync(ALL_LANES, value, apart));
    return value;
}

#if __CUDA_ARCH__ >= 800
DEVICE i32 least_in_warp(i32 value) { return __reduce_min_sync(ALL_LANES, value); }
#endif

template <class Rise>
struct RowSearch {
    using Square = std::conditional_t<sizeof(Rise) == 2, i32, i64>;
    // Beyond every square and key.
    static constexpr Square FURTHEST = ~(Square(-1) << (8 * sizeof(Square) - 1));
    struct alignas(4 * sizeof(Square)) Keys {
        Square of[4];
    };

    const Rise* rises;
    // A warp's own shared memory, with a key for each lane.
    Keys* keys;

    DEVICE Square square(i32 x, i32 column) const {
        const Square dx = column - x, dy = rises[column];
        return dx * dx + dy * dy;
    }

    // For one pixel, whose column is known to be from `left` to `right`. It looks outwards until nothing can be nearer.
    DEVICE i32 for_pixel(i32 x, i32 left, i32 right) const {
        if (left == right) return left;
        if (rises[x] == 0) return x;
        const i32 middle = min(max(x, left), right), reach = max(middle - left - 1, right - middle);
        Square least = FURTHEST;
        i32 nearest = 0;
        for (i32 done = 0; done <= reach; done += WARP) {
            const i32 after = min(middle + done + lane_id(), right), before = max(middle - 1 - done - lane_id(), left);
            const Square to_after = square(x, after), to_before = square(x, before), unseen = abs(middle - x) + done + WARP;
            if (to_after < least) least = to_after, nearest = after;
            if (to_before <= least) least = to_before, nearest = before;
            if (__any_sync(ALL_LANES, least < unseen * unseen)) break;
        }
        return least_in_warp(least == least_in_warp(least) ? nearest : right);
    }

    // For each lane's pixel of the group at `x`, whose first pixel's column is `left`, and the next group's `right`.
    DEVICE i32 for_group(i32 x, i32 left, i32 right) const {
        const i32 lane = lane_id();
        const Square to_left = square(x, left), gain = -2 * lane;
        Square least = 0;
        i32 nearest = left;
        for (i32 first = left + 1; first <= right; first += WARP) {
            const i32 column = first + lane;
            const Square hopeless = Square(2 * (WARP - 1)) * (column - left);
            const Square handicap = column <= right ? min(square(x, column) - to_left, hopeless) : hopeless;
            const u32 hopeful = __ballot_sync(ALL_LANES, handicap < hopeless);
            if (!hopeful) continue;
            __syncwarp();
            keys[lane / 4].of[lane % 4] = handicap * WARP + lane;
            __syncwarp();
            const i32 first_four = (__ffs(hopeful) - 1) / 4;
            Square key = FURTHEST;
            for (i32 four = (WARP - 1 - __clz(hopeful)) / 4; four >= first_four; --four) {
                const Keys next = keys[four];
                for (int i = 3; i >= 0; --i) key = min(key + gain * WARP, next.of[i]);
            }
            const Square excess = (key >> 5) + gain * (first + 4 * first_four - left);
            if (excess < least) least = excess, nearest = first + (key & (WARP - 1));
        }
        return nearest;
    }
};

// Calls `write(x, y, dx, dy)` with the way from each of the warp's pixels to its nearest site.
template <class Rise, class Write>
DEVICE void find_nearest_sites(const DistanceParams& params, Write write) {
    __shared__ typename RowSearch<Rise>::Keys keys[NEAREST_THREADS / WARP][WARP / 4];
    const u32 segment = blockIdx.x * (NEAREST_THREADS / WARP) + warp_id();
    const i32 lane = lane_id(), y = quotient(segment, params.segments), last = params.width - 1;
    const i32 start = (segment - y * params.segments.value) * params.groups * WARP, groups = min(params.groups, (last - start) / WARP + 1);
    await_previous_kernel();
    if (y >= params.height) return;
    const RowSearch<Rise> search{global(reinterpret_cast<const Rise*>(params.rises)) + i64(y) * params.width, keys[warp_id()]};

    // Each lane keeps the column of that group's first pixel. The ends come first, and then ever finer halves.
    i32 bound = 0;
    const auto bound_of = [&](i32 group) { return __shfl_sync(ALL_LANES, bound, group); };
    const auto find_bound = [&](i32 group, i32 left, i32 right) {
        const i32 column = search.for_pixel(min(start + group * WARP, last), left, right);
        if (lane == group) bound = column;
    };
    find_bound(0, 0, last);
    find_bound(groups, bound_of(0), last);
    for (i32 half = NEAREST_GROUPS / 2; half > 0; half /= 2) {
        for (i32 group = half; group < groups; group += 2 * half) find_bound(group, bound_of(group - half), bound_of(min(group + half, groups)));
    }

    for (i32 group = 0; group < groups; ++group) {
        const i32 first = start + group * WARP, x = first + lane;
        const bool are_sites = __all_sync(ALL_LANES, search.rises[min(x, last)] == 0);
        const i32 column = are_sites ? x : search.for_group(first, bound_of(group), bound_of(group + 1));
        if (x <= last) write(x, y, column - x, search.rises[column]);
    }
}
