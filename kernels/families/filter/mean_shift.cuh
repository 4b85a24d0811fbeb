// Mean-shift filtering. A thread follows one pixel's window. Twin of mean_shift/cpu.rs.
#pragma once

#include <base/common.cuh>
#include <declared/filter/mean_shift.cuh>

DEVICE int2 own_place(const MeanShiftParams& params) {
    const u32 band = quotient(blockIdx.x, params.tiles_across);
    return {i32((blockIdx.x - band * params.tiles_across.value) * WARP + lane_id()), i32(band * (MEAN_SHIFT_THREADS / WARP) + threadIdx.x / WARP)};
}

// The fourth byte is 1.
DEVICE u32 counted_colour(u32 first, u32 second, u32 third) { return first | second << 8 | third << 16 | 1 << 24; }

DEVICE u32 squared_difference(u32 colour, u32 other) {
    const u32 differences = __vabsdiffu4(colour, other);
    return __dp4a(differences, differences, 0u);
}

struct WidenColours {
    static DEVICE void run(const MeanShiftParams& params) {
        const auto [x, y] = own_place(params);
        await_previous_kernel();
        if (u32(x) >= params.widened.scalars || y >= params.height) return;
        // The source's pixels need not be aligned.
        const u8* pixel = row_of(params.src, y) + 4 * min(max(x - 2 * params.radius, 0), i32(params.src.scalars) - 1);
        reinterpret_cast<u32*>(row_of(params.widened, y))[x] = counted_colour(pixel[0], pixel[1], pixel[2]);
    }
};

struct MeanShift {
    // Over a window's similar pixels. Columns and rows count from its corner.
    struct Sums {
        u32 first, second, third, columns, rows, count;
    };

    static DEVICE Sums sums_of(const MeanShiftParams& params, int2 place, u32 colour) {
        constexpr u32 COLUMN = 1 << MEAN_SHIFT_COUNT_BITS;
        const i32 radius = params.radius, side = 2 * radius + 1;
        // Beyond these, a window holds only the edge's column.
        const i32 left = min(max(place.x, -radius), i32(params.src.scalars) - 1 + radius) + radius;
        Sums sums{};
#pragma unroll 1
        for (i32 row = 0; row < side; ++row) {
            const u32* pixels = reinterpret_cast<const u32*>(row_of(params.widened, min(max(place.y - radius + row, 0), params.height - 1))) + left;
            u32 tally = 0;
#pragma unroll 8
            for (i32 column = 0; column < side; ++column) {
                const u32 pixel = pixels[column];
                if (squared_difference(pixel, colour) > u32(params.value_limit)) continue;
                sums.first = __dp4a(pixel, 1u, sums.first);
                sums.second = __dp4a(pixel, 1u << 8, sums.second);
                sums.third = __dp4a(pixel, 1u << 16, sums.third);
                tally += column * COLUMN + 1;
            }
            sums.columns += tally / COLUMN, sums.rows += tally % COLUMN * row, sums.count += tally % COLUMN;
        }
        return sums;
    }

    static DEVICE void run(const MeanShiftParams& params) {
        const int2 own = own_place(params);
        await_previous_kernel();
        if (u32(own.x) >= params.src.scalars || own.y >= params.height) return;
        int2 place = own;
        u32 colour = reinterpret_cast<const u32*>(row_of(params.widened, own.y))[own.x + 2 * params.radius];
#pragma unroll 1
        for (u32 done = 0; done < params.iterations; ++done) {
            const Sums sums = sums_of(params, place, colour);
            if (sums.count == 0) break;
            const auto mean = [&](i32 origin, u32 sum) {
                const i32 below = origin + i32((sum + (params.truncates ? 0 : sums.count / 2)) / sums.count);
                return below + (params.truncates && below < 0 && sum % sums.count != 0);
            };
            const int2 next = {mean(place.x - params.radius, sums.columns), mean(place.y - params.radius, sums.rows)};
            const u32 shade = counted_colour(mean(0, sums.first), mean(0, sums.second), mean(0, sums.third));
            const u32 moved = abs(next.x - place.x) + abs(next.y - place.y), changed = squared_difference(shade, colour);
            place = next, colour = shade;
            if (moved == 0 || moved + changed <= params.tolerance) break;
        }
        u8* pixel = row_of(params.dst, own.y) + 4 * own.x;
        pixel[0] = colour, pixel[1] = colour >> 8, pixel[2] = colour >> 16, pixel[3] = row_of(params.src, own.y)[4 * own.x + 3];
        if (!params.places.data) return;
        const auto store = [&]<class T>(T* pair) { pair[0] = saturate_cast<T>(place.x), pair[1] = saturate_cast<T>(place.y); };
        if (params.has_wide_places) store(reinterpret_cast<i32*>(row_of(params.places, own.y)) + 2 * own.x);
        else store(reinterpret_cast<i16*>(row_of(params.places, own.y)) + 2 * own.x);
    }
};
