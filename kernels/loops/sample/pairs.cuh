// Finds a block's images and its tile in them.
#pragma once

#include <base/common.cuh>
#include <declared/loops/sample.cuh>

// The part of an image that a launch may touch.
struct Picture {
    u8* data;
    i32 step, width, height;

    template <class T>
    DEVICE T* row(i32 y) const {
        return reinterpret_cast<T*>(global(data + i64(y) * step));
    }

    DEVICE bool aligned(u32 bytes) const { return (u32(u64(data)) | u32(step)) % bytes == 0; }
};

template <class T>
DEVICE Picture picture_of(u8* data, i32 step, const Region& part, u32 channels) {
    return {data + i64(part.y) * step + part.x * i64(channels * sizeof(T)), step, part.width, part.height};
}

// The host cannot check what a list in device memory holds, so kernels skip the pairs that it would refuse.
template <class T>
DEVICE bool usable(const u8* data, i32 step, i64 width, u32 channels) {
    return data && (u32(u64(data)) | u32(step)) % sizeof(T) == 0 && llabs(step) >= width * i64(channels * sizeof(T));
}

struct Tile {
    u32 pair;
    i32 column, row;

    DEVICE Tile(const TileGrid& grid, u32 number) : pair(quotient(number, grid.per_pair)) {
        const u32 within = number - pair * grid.per_pair.value;
        row = quotient(within, grid.across), column = within - row * grid.across.value;
    }
};

DEVICE u8* entry_of(const PairList& pairs, u32 index) { return global(pairs.list + u64(index) * pairs.stride); }

// Call it after `await_previous_kernel`.
template <class T>
DEVICE bool find_pair(const PairList& pairs, u32 index, u32 channels, Picture& src, Picture& dst, bool in_place = false) {
    ImagePair pair;
    if (pairs.list) {
        pair = *reinterpret_cast<const ImagePair*>(entry_of(pairs, index));
        if (in_place) pair.src = pair.dst, pair.src_step = pair.dst_step;
        if (!usable<T>(pair.src, pair.src_step, pairs.src.x + pairs.src.width, channels)) return false;
        if (!usable<T>(pair.dst, pair.dst_step, pairs.dst.x + pairs.dst.width, channels)) return false;
    } else {
        pair = pairs.direct[index];
    }
    src = picture_of<T>(pair.src, pair.src_step, pairs.src, channels);
    dst = picture_of<T>(pair.dst, pair.dst_step, pairs.dst, channels);
    return true;
}

DEVICE i32 clamp_index(i32 index, i32 count) { return max(min(index, count - 1), 0); }

// `base + count * bytes`, in a form that keeps the product narrow.
template <class T>
DEVICE T* advanced(T* base, i32 count, i32 bytes) {
    T* address;
    asm("mad.wide.s32 %0, %1, %2, %3;" : "=l"(address) : "r"(count), "r"(bytes), "l"(base));
    return global(address);
}
