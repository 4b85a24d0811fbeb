// An image's points as bits. Twin of hough/point_map.rs, which gives the layout.
#pragma once

#include <base/common.cuh>
#include <declared/segment/hough.cuh>

DEVICE u32* words_of(const PointMap& map) { return global(reinterpret_cast<u32*>(map.words)); }

// The column and row of a word's first pixel.
DEVICE uint2 corner_of(const PointMap& map, u32 word) {
    const u32 strip = quotient(word, map.height);
    return {strip * WARP, word - strip * map.height.value};
}

DEVICE u32 word_at(const PointMap& map, u32 strip, u32 y) { return words_of(map)[strip * map.height.value + y]; }
