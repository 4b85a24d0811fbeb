// What the general kernels share: their places in the output, and types that are known only at run time.
#pragma once

#include <base/numeric.cuh>
#include <declared/pointwise/general.cuh>
#include <loops/map/inputs.cuh>

using GeneralParams = WithSettings<MapParams, GeneralTerms>;

// A warp's row, and the first of its outputs, which may lie before the row.
struct Segment {
    u32 y;
    i32 x;

    DEVICE Segment(const GeneralParams& params, u32 outputs, u32 output_bytes) {
        const u32 warp = blockIdx.x * (MAP_THREADS / WARP) + threadIdx.x / WARP;
        y = quotient(warp, params.segments);
        const u32 lead = (u32(u64(row_of(params.outputs[0], y))) >> __ffs(output_bytes) - 1) % GENERAL_ALIGNMENT;
        x = (warp - y * params.segments.value) * outputs - lead;
    }
};

DEVICE u32 bytes_of(ElementType type) {
    if (type == ElementType::F64) return 8;
    if (type == ElementType::I32 || type == ElementType::F32) return 4;
    return type == ElementType::U8 || type == ElementType::I8 ? 1 : 2;
}

// Calls `use` with a value of that type, which is one that the working type W serves.
template <class W>
DEVICE void with_type(ElementType type, auto use) {
    if (type == ElementType::U8) return use(u8{});
    if constexpr (!is_integer<W>) {
        if (type == ElementType::F32) return use(f32{});
        if (type == ElementType::F16) return use(f16{});
    }
    if constexpr (sizeof(W) == 8)
        if (type == ElementType::F64) return use(f64{});
    if (type == ElementType::U16) return use(u16{});
    if (type == ElementType::I16) return use(i16{});
    if (type == ElementType::I8) return use(i8{});
    use(i32{});
}

template <class W>
DEVICE W widened(auto element) {
    if constexpr (std::is_same_v<W, f32>) return to_f32(element);
    else return saturate_cast<W>(element);
}
