// Which pixels lie between two bounds.
#pragma once

#include <declared/pointwise/in_range.cuh>
#include <loops/map/map.cuh>

#include "general/segment.cuh"

template <class T, int C>
struct InRange {
    static DEVICE void run(const ByteRange& range, auto& apply) {
        if constexpr (C == 1) {
            const u32 low = u8(range.low) * 0x01010101u, high = u8(range.high) * 0x01010101u;
            apply.packed([&](u32 x) { return __vcmpgeu4(x, low) & __vcmpleu4(x, high); });
        } else {
            apply([&](Vec<u8, C> pixel) {
                bool all = true;
#pragma unroll
                for (int c = 0; c < C; ++c) all &= (pixel[c] >= u8(range.low >> 8 * c)) & (pixel[c] <= u8(range.high >> 8 * c));
                return u8(all ? 255 : 0);
            });
        }
    }
};

// The bounds are the values of the first two inputs, and the formula's options say how many channels count.
struct GeneralRange {
    template <class T>
    static DEVICE void test(const GeneralParams& params, const Segment& segment) {
        using W = std::conditional_t<std::is_same_v<T, i32> || sizeof(T) == 8, T, f32>;
        const T* row = reinterpret_cast<const T*>(row_of(params.inputs[0].plane, segment.y));
        const u32 x = u32(segment.x) + lane_id(), width = params.outputs[0].scalars, channels = params.settings.channels.value;
        u32 outside = 0;
#pragma unroll 1
        for (u32 c = 0; c < params.settings.formula.options; ++c) {
            const W low = reinterpret_cast<const W*>(params.inputs[0].values)[c], high = reinterpret_cast<const W*>(params.inputs[1].values)[c];
            T elements[RANGE_PIXELS];
#pragma unroll
            for (int i = 0; i < RANGE_PIXELS; ++i) elements[i] = row[min(x + i * WARP, width - 1) * channels + c];
#pragma unroll
            for (int i = 0; i < RANGE_PIXELS; ++i) outside |= u32(!(widened<W>(elements[i]) >= low && widened<W>(elements[i]) <= high)) << i;
        }
        u8* to = row_of(params.outputs[0], segment.y);
#pragma unroll
        for (int i = 0; i < RANGE_PIXELS; ++i)
            if (x + i * WARP < width) to[x + i * WARP] = outside >> i & 1 ? 0 : 255;
    }

    static DEVICE void run(const GeneralParams& params) {
        const Segment segment(params, RANGE_PIXELS * WARP, 1);
        if (segment.y >= params.height) return;
        await_previous_kernel();
        with_type<f64>(params.settings.operands[0], [&]<class T>(T) { test<T>(params, segment); });
    }
};
