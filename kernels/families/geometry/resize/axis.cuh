// Which source pixels an output of a resize takes along one axis, and their weights.
#pragma once

#include <declared/geometry/resize.cuh>
#include <loops/sample/pairs.cuh>
#include <loops/sample/weights.cuh>

#include "tables.cuh"

template <int FILTER>
constexpr int TAPS_OF = FILTER == SAMPLE_NEAREST ? 1 : FILTER == SAMPLE_LINEAR ? 2 : FILTER == SAMPLE_CUBIC ? 4 : FILTER == SAMPLE_LANCZOS ? 6 : FILTER == SAMPLE_LANCZOS4 ? 8 : 0;

// NPP's taps are worked out where they are used. Other libraries' take `f64`, and come from a table.
struct Axis : ResizeAxis {
    bool tabled;
    // Apart from `filter`, which then stays a constant in the kernels that serve both cubics.
    bool is_catmull_rom;
    TapTables table;
};

template <int FILTER>
DEVICE Axis known(const ResizeParams& params, int index) {
    const ResizeAxis& axis = params.axes[index];
    const Interpolation filter = FILTER == SAMPLE_ANY || FILTER == SAMPLE_TABLED ? axis.filter : Interpolation(FILTER);
    return {{filter, TAPS_OF<FILTER> ? TAPS_OF<FILTER> : axis.taps, axis.first, axis.scale, axis.offset}, FILTER == SAMPLE_TABLED, axis.filter == Interpolation::CatmullRom, params.tables[index]};
}

// Interpolating filters may reach past the image, whose edge then repeats. The others stay within it.
struct Span {
    i32 first, count;
    f32 position;
    const FloatTaps* entry = nullptr;

    DEVICE Span(const Axis& axis, i32 size, i32 output) : position(fmaf(f32(axis.first + output), axis.scale, axis.offset)) {
        if (axis.tabled) {
            entry = table_entry<const FloatTaps>(axis.table, 0, output);
            first = entry->first, count = entry->count;
            return;
        }
        if (axis.filter == Interpolation::Area || axis.filter == Interpolation::WideLanczos) {
            const bool area = axis.filter == Interpolation::Area;
            const f32 reach = 3 * fmaxf(axis.scale, 1);
            const f32 from = area ? floorf(position) : ceilf(position - reach);
            const f32 to = area ? ceilf(position + axis.scale) : floorf(position + reach) + 1;
            first = clamp_index(__float2int_rz(from), size);
            // An area's mean is at least of the nearest pixel.
            count = min(max(min(__float2int_rz(to), size), first + area) - first, axis.taps);
            return;
        }
        position = fminf(fmaxf(position, -4), f32(size) + 3);
        first = __float2int_rd(axis.filter == Interpolation::Nearest ? position + 0.5f : position) - (axis.taps - 1) / 2;
        count = axis.filter == Interpolation::Linear && position == floorf(position) ? 1 : axis.taps;
    }
};

struct Window : Span {
    f32 norm = 1;

    // What an area's footprint covers of the source.
    DEVICE f32 start() const { return fmaxf(position, 0); }
    DEVICE f32 end(const ResizeAxis& axis) const { return fminf(position + axis.scale, f32(first + count)); }

    DEVICE Window(const Axis& axis, i32 size, i32 output) : Span(axis, size, output) {
        if (axis.tabled) return;
        if (axis.filter == Interpolation::Area) {
            norm = 1 / (end(axis) - start());
        } else if (axis.filter >= Interpolation::Lanczos) {
            f32 total = 0;
            for (int k = 0; k < count; ++k) total += raw_lanczos(axis, k);
            norm = total == 0 ? 0 : 1 / total;
        }
    }

    DEVICE f32 weight(const Axis& axis, int k) const {
        if (axis.tabled) return entry->weight(k);
        const f32 t = position - floorf(position), tap = f32(first + k);
        if (axis.filter == Interpolation::Linear) return k == 0 ? 1 - t : t;
        if (axis.filter == Interpolation::Cubic || axis.filter == Interpolation::CatmullRom)
            return axis.is_catmull_rom ? two_parameter_cubic(Interpolation::CatmullRom, t, k) : lagrange(t, k);
        if (axis.filter == Interpolation::Area) return count == 1 ? 1 : (fminf(end(axis), tap + 1) - fmaxf(start(), tap)) * norm;
        return axis.filter == Interpolation::Nearest ? 1 : raw_lanczos(axis, k) * norm;
    }

    DEVICE f32 raw_lanczos(const ResizeAxis& axis, int k) const {
        const f32 distance = f32(first + k) - position;
        if (axis.filter == Interpolation::Lanczos4) return lanczos4(distance);
        return lanczos(axis.filter == Interpolation::Lanczos ? distance : distance / fmaxf(axis.scale, 1));
    }
};

// One axis of a pair that has its own regions, as `stretched` in `axis.rs` has it. It narrows
// the source to what may be read, and the destination to what is written.
DEVICE bool listed_axis(ResizeAxis& axis, bool centred, i32 from, i32 from_size, i32& src_size, i32& to, i32& to_size, i32 dst_size, i32 most) {
    if (from_size <= 0 || to_size <= 0 || src_size <= 0 || dst_size <= 0) return false;
    const bool area = axis.filter == Interpolation::Area;
    const f64 scale = f64(from_size) / to_size;
    axis.scale = f32(scale);
    // Both are worked out, since a branch here makes some kernels spill.
    const f32 at_centre = f32(from - (1 - scale) * 0.5), at_corner = f32(from) - (area ? 0 : 0.25f);
    axis.offset = centred & !area ? at_centre : at_corner;
    if (area) axis.taps = __float2int_rz(ceilf(axis.scale) + 1), src_size = i32(min(i64(src_size), i64(from) + from_size));

    const i64 first = max(-i64(to), 0ll), end = min(i64(min(to_size, most)), i64(dst_size) - to);
    if (first >= end || src_size <= 0) return false;
    const auto inside = [&](i32 i) { return fmaf(f32(i), axis.scale, axis.offset) < f32(src_size); };
    i32 low = inside(i32(end) - 1) ? i32(end) : i32(first), high = i32(end);
    while (low < high) {
        const i32 middle = low + (high - low) / 2;
        if (inside(middle)) low = middle + 1;
        else high = middle;
    }
    axis.first = i32(first), to = max(to, 0), to_size = low - i32(first);
    return true;
}

// A block's images, and their axes.
struct ResizePair {
    Picture src, dst;
    Axis across, down;

    // As `find_pair`, but also for pairs that have their own regions.
    template <class T>
    DEVICE bool find(const ResizeParams& params, u32 pair, i32 channels) {
        if (!params.regions) return find_pair<T>(params.pairs, pair, channels, src, dst);
        ListedImage in = reinterpret_cast<const ListedImage*>(params.sources)[pair];
        const ListedImage out = reinterpret_cast<const ListedImage*>(params.destinations)[pair];
        const Region from = reinterpret_cast<const Region*>(params.regions)[2 * u64(pair)];
        Region to = reinterpret_cast<const Region*>(params.regions)[2 * u64(pair) + 1];
        if (!usable<T>(in.data, in.step, in.width, channels) || !usable<T>(out.data, out.step, out.width, channels)) return false;
        const bool centred = params.sampling == ResizeSampling::Centred;
        if (!listed_axis(across, centred, from.x, from.width, in.width, to.x, to.width, out.width, params.pairs.dst.width)) return false;
        if (!listed_axis(down, centred, from.y, from.height, in.height, to.y, to.height, out.height, params.pairs.dst.height)) return false;
        src = {in.data, in.step, in.width, in.height}, dst = picture_of<T>(out.data, out.step, to, channels);
        return true;
    }
};
