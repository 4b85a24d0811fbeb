// The tables of taps that `resize_as/weigh.cuh` writes once for a call.
#pragma once

#include <declared/geometry/resize.cuh>
#include <loops/sample/pairs.cuh>

template <class Entry>
DEVICE Entry* table_entry(const TapTables& tables, u32 table, u32 index) {
    return reinterpret_cast<Entry*>(global(tables.data + table * tables.table_bytes + index * tables.entry_bytes));
}

// One output's taps, for sums in floats. Its weights follow it.
struct FloatTaps {
    // They may reach past the source, whose edge then repeats. With no taps, the output is padding.
    i32 first, count;

    DEVICE f32 weight(i32 k) const { return reinterpret_cast<const f32*>(this + 1)[k]; }
    DEVICE void set_weight(i32 k, f32 weight) { reinterpret_cast<f32*>(this + 1)[k] = weight; }
};
static_assert(sizeof(FloatTaps) == FLOAT_TAPS_BYTES);
