// Exact Euclidean distance transforms. Twin of distance/.
#pragma once

#include "distance/columns.cuh"
#include "distance/outline.cuh"
#include "distance/rows.cuh"

// A pixel, and the way from it to its nearest site.
struct Nearest {
    i32 x, y, dx, dy;
    bool exists;

    template <class T>
    DEVICE T& in(const DevicePlane& plane) const { return reinterpret_cast<T*>(row_of(plane, y))[x]; }

    DEVICE void write_pair(const DevicePlane& plane, i32 first, i32 second) const {
        i16* pair = in<i16[2]>(plane);
        if (reinterpret_cast<uintptr_t>(pair) % sizeof(u32) == 0) *reinterpret_cast<u32*>(pair) = __byte_perm(first, second, 0x5410);
        else pair[0] = first, pair[1] = second;
    }

    DEVICE void write_site(const DistanceParams& params) const {
        const auto offset = [&](i32 way) { return !exists ? lowest<i16> : params.is_absolute ? abs(way) : -way; };
        if (params.places.data) write_pair(params.places, exists ? x + dx : -1, exists ? y + dy : -1);
        if (params.offsets.data) write_pair(params.offsets, offset(dx), offset(dy));
    }
};

template <class Rise>
struct MeasureToSites {
    using Square = typename RowSearch<Rise>::Square;
    // Squares up to this are exact as floats.
    static constexpr Square EXACT_SQUARE = 1 << 24;

    static DEVICE void run(const DistanceParams& params) {
        find_nearest_sites<Rise>(params, [&](i32 x, i32 y, i32 dx, Rise dy) {
            const Nearest nearest{x, y, dx, dy, dy != lowest<Rise>};
            nearest.write_site(params);
            if (!params.distances.data) return;
            const Square square = Square(dx) * dx + Square(dy) * dy;
            if (square <= EXACT_SQUARE && params.distance != ElementType::F64) {
                // The root of 0 would take the slow path of sqrtf.
                const f32 root = sqrtf(max(i32(square), 1)), distance = square == 0 ? 0 : root;
                if (params.distance == ElementType::F32) nearest.in<f32>(params.distances) = distance;
                else nearest.in<u16>(params.distances) = __float2uint_rz(distance);
                return;
            }
            const f64 root = sqrt(f64(max(square, Square(1)))), distance = square == 0 ? 0 : nearest.exists ? root : INFINITY;
            if (params.distance == ElementType::F64) nearest.in<f64>(params.distances) = distance;
            else if (params.distance == ElementType::F32) nearest.in<f32>(params.distances) = distance;
            else nearest.in<u16>(params.distances) = min(__double2uint_rz(distance), u32(highest<u16>));
        });
    }
};

template <class Rise>
struct MeasureToOutline {
    template <class D>
    static DEVICE void measure(const Shape& shape, const Nearest& nearest, bool is_own, bool is_full) {
        const DistanceParams& params = shape.params;
        const auto [x, y, dx, dy, exists] = nearest;
        const D distance = !exists ? D(INFINITY) : !is_own ? shape.across_pixels<D>(x, y, {x + dx, y + dy}) : is_full ? 0 : shape.within_pixel(x, y);
        nearest.in<D>(params.distances) = !params.outline.is_signed ? (distance > 0 ? distance : 0) : params.is_inner ? distance : 0 - distance;
    }

    static DEVICE void run(const DistanceParams& params) {
        find_nearest_sites<Rise>(params, [&](i32 x, i32 y, i32 dx, Rise dy) {
            const Nearest nearest{x, y, dx, dy, dy != lowest<Rise>};
            const Shape shape{params};
            const bool is_own = dx == 0 && dy == 0;
            // The search from inside writes the pixels that are wholly inside, and the other search the rest.
            if (is_own && params.is_inner) return;
            const bool is_full = is_own && shape.cover(x, y).is_full;
            if (is_full && params.outline.is_signed) return;
            nearest.write_site(params);
            if (!params.distances.data) return;
            if (params.distance == ElementType::F64) measure<f64>(shape, nearest, is_own, is_full);
            else measure<f32>(shape, nearest, is_own, is_full);
        });
    }
};
