// Distances to the outline of a shape that covers parts of pixels. Twin of distance/outline.rs.
#pragma once

#include "columns.cuh"

struct Shape {
    // Further than any part of a pixel is from its centre.
    static constexpr f32 HALF_DIAGONAL = 0.70710678f;

    const DistanceParams& params;

    struct Cover {
        f32 share;
        bool is_full;
    };

    template <class T>
    DEVICE Cover cover_of(i32 x, i32 y) const {
        const OutlineTerms& terms = params.outline;
        const T value = reinterpret_cast<const T*>(row_of(params.src, y))[x];
        const Bounds<T> full(terms.full);
        if (full.have(value)) return {1, true};
        if (!Bounds<T>(terms.touched).have(value)) return {0, false};
        return {fminf(value < full.least ? f32(value) * terms.rising : (terms.top - f32(value)) * terms.falling, 1), false};
    }

    DEVICE Cover cover(i32 x, i32 y) const {
        if (params.element == ElementType::F32) return cover_of<f32>(x, y);
        if (params.element == ElementType::F64) return cover_of<f64>(x, y);
        if (params.element == ElementType::U8) return cover_of<u8>(x, y);
        if (params.element == ElementType::U16) return cover_of<u16>(x, y);
        return params.element == ElementType::I8 ? cover_of<i8>(x, y) : cover_of<i16>(x, y);
    }

    DEVICE f32 coverage(i32 x, i32 y) const {
        const f32 share = cover(x, y).share;
        return params.is_inner ? 1 - share : share;
    }

    static DEVICE f32 length_of(float2 way) { return sqrtf(way.x * way.x + way.y * way.y); }

    DEVICE f32 depth(f32 coverage, float2 way, f32 length) const {
        if (!params.outline.is_antialiased || length == 0) return 0.5f - coverage;
        const f32 x = fabsf(way.x) / length, y = fabsf(way.y) / length;
        const f32 longer = fmaxf(x, y), shorter = fminf(x, y), lesser = fminf(coverage, 1 - coverage);
        if (2 * longer * lesser >= shorter) return (0.5f - coverage) * longer;
        return copysignf(0.5f * (longer + shorter) - sqrtf(2 * longer * shorter * lesser), 0.5f - coverage);
    }

    DEVICE f32 within_pixel(i32 x, i32 y) const {
        const auto at = [&](i32 dx, i32 dy) { return coverage(min(max(x + dx, 0), params.width - 1), min(max(y + dy, 0), params.height - 1)); };
        const f32 down_right = at(1, 1) - at(-1, -1), up_right = at(1, -1) - at(-1, 1), root_2 = 2 * HALF_DIAGONAL;
        const float2 way{(at(1, 0) - at(-1, 0)) * root_2 + (down_right + up_right), (at(0, 1) - at(0, -1)) * root_2 + (down_right - up_right)};
        const f32 length = length_of(way), along = way.x * params.outline.narrow_shift[0] + way.y * params.outline.narrow_shift[1];
        return depth(at(0, 0), way, length) - (length > 0 ? along / length : 0);
    }

    template <class D>
    DEVICE D across_pixels(i32 x, i32 y, int2 site) const {
        const OutlineTerms& terms = params.outline;
        const auto way_to = [&](i32 column, i32 row) { return float2{f32(column - x) - terms.narrow_shift[0], f32(row - y) - terms.narrow_shift[1]}; };
        const float2 first_way = way_to(site.x, site.y);
        const f32 first_length = length_of(first_way), first_coverage = coverage(site.x, site.y);
        f32 site_depth = depth(first_coverage, first_way, first_length), least = first_length + site_depth;
        bool may_gain = first_coverage < 1 || terms.is_antialiased || terms.narrow_shift[0] != 0 || terms.narrow_shift[1] != 0;
        while (may_gain) {
            const int2 from = site;
#pragma unroll 1
            for (i32 row = max(from.y - 1, 0); row < min(from.y + 2, params.height); ++row) {
#pragma unroll 1
                for (i32 column = max(from.x - 1, 0); column < min(from.x + 2, params.width); ++column) {
                    const float2 way = way_to(column, row);
                    const f32 length = length_of(way), its_coverage = length - HALF_DIAGONAL < least ? coverage(column, row) : 0;
                    if (!(its_coverage > 0)) continue;
                    const f32 its_depth = depth(its_coverage, way, length);
                    if (length + its_depth < least) site = {column, row}, site_depth = its_depth, least = length + its_depth;
                }
            }
            may_gain = site.x != from.x || site.y != from.y;
        }
        if constexpr (sizeof(D) == 4) {
            return least;
        } else {
            const f64 dx = f64(site.x - x) - terms.shift[0], dy = f64(site.y - y) - terms.shift[1];
            return sqrt(dx * dx + dy * dy) + site_depth;
        }
    }
};
