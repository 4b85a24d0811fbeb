// Mapping one range of values linearly onto another.
#pragma once

#include <base/compensated.cuh>
#include <declared/pointwise/range.cuh>
#include <loops/map/map.cuh>

template <class S, class D>
struct ScaleRange {
    static DEVICE void run(const ScaleRangeSettings& settings, auto& apply) {
        if constexpr (std::is_same_v<S, u8>) {
            apply([](u8 x) { return D(x * u32((highest<D> - lowest<D>) / 255) + u32(lowest<D>)); });
        } else {
            constexpr u32 STRIDE = (highest<S> - lowest<S>) / 255, HALF = STRIDE / 2;
            if (settings.truncates) apply([](S x) { return u8((u32(x) - u32(lowest<S>)) / STRIDE); });
            else apply([](S x) { return u8((min(u32(x) - u32(lowest<S>), u32(~HALF)) + HALF) / STRIDE); });
        }
    }
};

template <>
struct ScaleRange<u8, f32> {
    static DEVICE void run(const FloatRange& range, auto& apply) {
        apply([&](u8 x) { return fminf(fmaf(x, range.per_level, range.settings.low), range.settings.high); });
    }
};

// The levels are those of f64 arithmetic. Two f32s settle all but the few that lie within 2^-40 of a step.
template <>
struct ScaleRange<f32, u8> {
    static DEVICE u8 in_f64(f32 x, f32 low, f64 levels_per_unit, bool truncates) {
        const f64 level = fmax((f64(x) - low) * levels_per_unit, 0.0);
        return saturate_cast<u8>(truncates ? __double2int_rz(level) : __double2int_rn(level));
    }

    // As a call it stays a branch, and only the elements that need it pay for it.
    static __device__ __noinline__ u32 seldom_in_f64(f32 x, f32 low, f64 levels_per_unit, bool truncates) {
        return in_f64(x, low, levels_per_unit, truncates);
    }

    static DEVICE void run(const FloatRange& range, auto& apply) {
        if (!HAS_FAST_F64) in_f32(range, apply);
        else if (range.settings.truncates) apply([&](f32 x) { return in_f64(x, range.settings.low, range.levels_per_unit, true); });
        else apply([&](f32 x) { return in_f64(x, range.settings.low, range.levels_per_unit, false); });
    }

    static DEVICE void in_f32(const FloatRange& range, auto& apply) {
        constexpr f32 SHIFTER = 0x1.8p23f;
        const FloatRangeSettings& settings = range.settings;
        const Compensated per_unit = {range.split_levels_per_unit[0], range.split_levels_per_unit[1]};
        const f32 half = settings.truncates ? 0 : 0.5f, doubt = per_unit.high > 0x1p-60f && per_unit.high < 0x1p60f ? 0x1p-40f : NAN;
        // A quotient of two f32s is never that near a step unless it is on it, and then truncating gives that step.
        const bool steps_are_sharp = settings.truncates && doubt > 0 && Compensated::sum(settings.high, -settings.low).low == 0;
        apply([&](f32 x) {
            const Compensated above = Compensated::sum(x, -settings.low), level = above * per_unit;
            const f32 clamped = fminf(fmaxf(level.high, 0.25f), 255.25f), shifted = clamped + half + SHIFTER, step = shifted - SHIFTER - half;
            const f32 past = clamped - step + (clamped == level.high ? level.low : 0);
            u32 result = bit_cast<u32>(shifted) - (past < -step * doubt);
            if (!(fabsf(past) > step * doubt) && !(steps_are_sharp && above.low == 0))
                result = seldom_in_f64(x, settings.low, range.levels_per_unit, settings.truncates);
            return u8(result);
        });
    }
};
