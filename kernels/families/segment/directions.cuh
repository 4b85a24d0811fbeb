// Passes over records of directions, with a thread for each pixel. Twin of directions/cpu.rs.
#pragma once

#include <base/common.cuh>
#include <declared/segment/directions.cuh>

constexpr int SOUTH_EAST = 0, SOUTH = 1, EAST = 4;

DEVICE int2 neighbour(int2 pixel, int bit) {
    constexpr int XS[] = {1, 0, -1, -1, 1, 1, 0, -1}, YS[] = {1, 1, 1, 0, 0, -1, -1, -1};
    return {pixel.x + XS[bit], pixel.y + YS[bit]};
}

struct DirectionPass {
    const DirectionParams& params;
    u32 index;
    int2 pixel;

    DEVICE DirectionPass(const DirectionParams& params) : params(params), index(blockIdx.x * DIRECTION_THREADS + threadIdx.x) {
        pixel.y = quotient(index, params.width), pixel.x = index - pixel.y * params.width.value;
        await_previous_kernel();
    }

    DEVICE bool has(int2 other) const { return u32(other.x) < params.width.value && u32(other.y) < params.height; }
    DEVICE Directions* record() const { return reinterpret_cast<Directions*>(row_of(params.records, pixel.y) + pixel.x * params.record_bytes); }
    DEVICE u32& label(int2 other) const { return reinterpret_cast<u32*>(row_of(params.image, other.y))[other.x]; }
};

struct FindDirections {
    static DEVICE void run(const DirectionParams& params) {
        const DirectionPass pass(params);
        if (pass.index >= params.count) return;
        Directions found{pass.label(pass.pixel)};
        // The edge is repeated.
        const auto differs = [&](int2 other) {
            return pass.label({min(max(other.x, 0), int(params.width.value) - 1), min(max(other.y, 0), int(params.height) - 1)}) != found.label;
        };
        const auto is_on_outline = [&](int2 pixel) {
            bool any = false;
#pragma unroll
            for (int bit = 0; bit < 8; ++bit) any |= differs(neighbour(pixel, bit));
            return any;
        };
        if (is_on_outline(pass.pixel)) {
#pragma unroll
            for (int bit = 0; bit < 8; ++bit) {
                const int2 other = neighbour(pass.pixel, bit);
                const bool is_inside = pass.has(other) & !differs(other);
                found.inside |= is_inside << bit, found.along |= (is_inside & is_on_outline(other)) << bit;
            }
            found.connected = found.along, found.on_outline = 1;
        }
        *pass.record() = found;
        if (!found.on_outline || params.record_bytes == sizeof(Directions)) return;

        constexpr int ANTICLOCKWISE[] = {4, 5, 6, 7, 3, 2, 1, 0};
        DirectionDetails details{{{-1, -1}, {-1, -1}, {pass.pixel.x, pass.pixel.y}, {-1, -1}}};
#pragma unroll
        for (int i = 0; i < 8; ++i) {
            details.is_neighbour[i] = found.along >> ANTICLOCKWISE[i] & 1;
            const int2 other = details.is_neighbour[i] ? neighbour(pass.pixel, ANTICLOCKWISE[i]) : int2{-1, -1};
            details.neighbours[i][0] = other.x, details.neighbours[i][1] = other.y;
        }
        *reinterpret_cast<DirectionDetails*>(pass.record() + 1) = details;
    }
};

struct GatherLabels {
    static DEVICE void run(const DirectionParams& params) {
        const DirectionPass pass(params);
        if (pass.index < params.count) pass.label(pass.pixel) = pass.record()->label;
    }
};

template <class T>
struct InterpolateOutlines {
    static DEVICE void run(const DirectionParams& params) {
        DirectionPass pass(params);
        if (pass.index >= params.count) return;
        T* point = reinterpret_cast<T*>(row_of(params.image, pass.pixel.y)) + 2 * pass.pixel.x;
        if (params.places.data) {
            const i32* place = reinterpret_cast<const i32*>(row_of(params.places, pass.index));
            pass.pixel = {place[0], place[1]}, point = reinterpret_cast<T*>(row_of(params.image, pass.index));
        }
        const bool is_marked = pass.has(pass.pixel) && (!params.outlines.data || row_of(params.outlines, pass.pixel.y)[pass.pixel.x] == 0);
        const int along = is_marked ? pass.record()->along : 0;
        const int east = along >> EAST & 1, south = along >> SOUTH & 1, diagonal = along >> SOUTH_EAST & 1;
        const auto mean = [&](int place, int further) { return further + diagonal ? T(place) + T(further + diagonal) / T(1 + east + south + diagonal) : T(place); };
        point[0] = mean(pass.pixel.x, east), point[1] = mean(pass.pixel.y, south);
    }
};
