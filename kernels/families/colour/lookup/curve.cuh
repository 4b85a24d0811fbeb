// Twin of lookup/curve.rs.
#pragma once

#include <declared/colour/lookup.cuh>
#include "../matrix.cuh"

static __device__ __noinline__ u32 wide_quotient(u64 dividend, u32 divisor) { return dividend / divisor; }

DEVICE i32 on_line(i32 x, i32 x0, i32 x1, i32 y0, i32 y1, bool truncates) {
    const u32 rise = y1 < y0 ? u32(y0) - y1 : u32(y1) - y0;
    const u64 product = u64(u32(x) - x0) * rise + (truncates ? 0 : (u32(x1) - x0) / 2);
    const u32 change = product >> 32 ? wide_quotient(product, u32(x1) - x0) : u32(product) / (u32(x1) - x0);
    return y1 < y0 ? y0 - change : y0 + change;
}

DEVICE f32 on_line(f32 x, f32 x0, f32 x1, f32 y0, f32 y1, bool) { return y0 + (x - x0) * (y1 - y0) / (x1 - x0); }

// What a piece of a spline has whatever the input.
struct alignas(16) Bends {
    f32 rise, first, second, divisor;
};

template <class T>
using Level = std::conditional_t<std::is_integral_v<T>, i32, f32>;

// A curve as the caller gave it.
template <class L>
struct GivenCurve {
    const L *levels, *values;
    u32 count;

    DEVICE explicit GivenCurve(const CurvePoints& table) : levels(reinterpret_cast<const L*>(table.levels)), values(reinterpret_cast<const L*>(table.values)), count(table.count) {}

    DEVICE L level(u32 k) const { return global(levels)[k]; }
    DEVICE L value(u32 k) const { return global(values)[k]; }

    DEVICE Bends bends(u32 k) const {
        const f32 width = f32(level(k + 1)) - f32(level(k)), rise = f32(value(k + 1)) - f32(value(k));
        const auto gap = [&](u32 i) { return (f32(level(i + 1)) - f32(level(i))) / width; };
        const auto slope = [&](u32 i) { return (f32(value(i + 1)) - f32(value(i))) / gap(i); };
        const u32 before = k ? k - 1 : k, after = k + 2 < count ? k + 1 : k;
        const f32 first_bend = rise - slope(before), second_bend = slope(after) - rise, p = 2 + 2 * gap(before), q = 2 + 2 * gap(after);
        return {rise, q * first_bend - second_bend, p * second_bend - first_bend, p * q - 1};
    }
};

// A curve of up to a point for each thread, in shared memory and with its bends worked out.
template <class L>
struct StagedCurve {
    u32 first, count;

    struct Points {
        L levels[4 * FRAME_THREADS], values[4 * FRAME_THREADS];
        Bends bends[4 * FRAME_THREADS];
    };

    static DEVICE Points& points() {
        __shared__ Points shared;
        return shared;
    }

    DEVICE StagedCurve(const LookupTerms& terms, int c) : first(c * FRAME_THREADS), count(terms.curves[c].count) {}

    DEVICE void fill(const GivenCurve<L>& given) const {
        const u32 k = threadIdx.x;
        if (k < count) points().levels[first + k] = given.level(k), points().values[first + k] = given.value(k);
        if (k + 1 < count) points().bends[first + k] = given.bends(k);
    }

    DEVICE L level(u32 k) const { return points().levels[first + k]; }
    DEVICE L value(u32 k) const { return points().values[first + k]; }
    DEVICE Bends bends(u32 k) const { return points().bends[first + k]; }
};

DEVICE f32 on_spline(f32 x, const auto& curve, u32 k) {
    const Bends bends = curve.bends(k);
    const f32 t = (x - f32(curve.level(k))) / (f32(curve.level(k + 1)) - f32(curve.level(k)));
    const f32 bulge = (bends.first * (2 - t) + bends.second * (1 + t)) / bends.divisor;
    return f32(curve.value(k)) + t * (bends.rise + (t - 1) * bulge);
}

// `piece(x, k)` gives the curve from point k on. The searches of N elements go in step, so that their loads overlap.
template <class T, int N>
DEVICE Vec<T, N> on_curve(Vec<T, N> elements, const auto& curve, bool passes_last_level, auto piece) {
    // Those that pass through stand at the last level, where no division takes its slow branch.
    const Level<T> first = curve.level(0), last = curve.level(curve.count - 1);
    Level<T> x[N];
    u32 below[N], above[N];
    bool inside[N], any = false;
#pragma unroll
    for (int i = 0; i < N; ++i) {
        any |= inside[i] = Level<T>(elements[i]) >= first && Level<T>(elements[i]) < last;
        x[i] = inside[i] ? elements[i] : last, below[i] = 0, above[i] = curve.count - 1;
    }
    if (!passes_last_level) {
        const T at_last = saturate_cast<T>(curve.value(curve.count - 1));
#pragma unroll
        for (int i = 0; i < N; ++i) elements[i] = Level<T>(elements[i]) == last ? at_last : elements[i];
    }
    if (!any) return elements;
    // A search that has ended stays where it is.
#pragma unroll 1
    for (u32 widest = curve.count - 1; widest > 1; widest -= widest / 2) {
#pragma unroll
        for (int i = 0; i < N; ++i) {
            const u32 middle = (below[i] + above[i]) / 2;
            const bool is_lower = x[i] < curve.level(middle);
            above[i] = is_lower ? middle : above[i], below[i] = is_lower ? below[i] : middle;
        }
    }
#pragma unroll
    for (int i = 0; i < N; ++i) {
        const Level<T> result = piece(x[i], below[i]);
        elements[i] = inside[i] ? saturate_cast<T>(result) : elements[i];
    }
    return elements;
}

template <class T, int N, class Curve>
static __device__ __noinline__ Vec<T, N> on_splines(Vec<T, N> elements, Curve curve, LookupSettings rules) {
    const auto piece = [&](Level<T> x, u32 k) { return Level<T>(rounded<Level<T>>(on_spline(f32(x), curve, k), rounding_bias(rules.truncates))); };
    return on_curve(elements, curve, rules.passes_last_level, piece);
}

template <class T, int N>
static __device__ __noinline__ Vec<T, N> on_steps_or_lines(Vec<T, N> elements, GivenCurve<Level<T>> curve, LookupSettings rules) {
    if (rules.joined == Joined::Steps) return on_curve(elements, curve, rules.passes_last_level, [&](Level<T>, u32 k) { return curve.value(k); });
    return on_curve(elements, curve, rules.passes_last_level, [&](Level<T> x, u32 k) { return on_line(x, curve.level(k), curve.level(k + 1), curve.value(k), curve.value(k + 1), rules.truncates); });
}
