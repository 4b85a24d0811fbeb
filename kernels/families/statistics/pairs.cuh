// One pair of a batch of byte images. Twin of pairs/.
#pragma once

#include <base/common.cuh>
#include <declared/statistics/pairs.cuh>

constexpr u64 SCRATCH_ALIGNMENT = 16;

struct ImagePair {
    DevicePlane planes[2];
    i32 width, height;
    u8* scratch;
    // The bytes there, or 0 if the records do not describe two images.
    u64 room;

    // It may read the lists, so it comes after `await_previous_kernel`.
    DEVICE ImagePair(const DevicePairs& pairs, u32 index)
        : width(pairs.size[0]), height(pairs.size[1]), scratch(pairs.scratch + index * pairs.scratch_step), room(pairs.scratch_step) {
        if (pairs.buffers.data) {
            const BufferRecord buffer = *reinterpret_cast<const BufferRecord*>(row_of(pairs.buffers, index));
            const i32 gap = -u64(buffer.data) % SCRATCH_ALIGNMENT;
            scratch = buffer.data + gap, room = buffer.data && buffer.bytes > gap ? buffer.bytes - gap : 0;
        }
#pragma unroll
        for (int side = 0; side < 2; ++side) {
            const DevicePlane& source = pairs.sources[side];
            if (!pairs.is_listed) {
                planes[side] = {row_of(source, index * height), source.step, source.scalars};
                continue;
            }
            const ImageRecord image = *reinterpret_cast<const ImageRecord*>(row_of(source, index));
            if (pairs.has_own_sizes) {
                if (side == 0) width = min(max(image.size[0], 1), width), height = min(max(image.size[1], 1), height);
                if (image.size[0] < width || image.size[1] < height || (side == 0 && (image.size[0] > width || image.size[1] > height))) room = 0;
            }
            planes[side] = {image.data, image.step, u32(width * pairs.channels)};
            if (!image.data || abs(image.step) < width * pairs.channels) room = 0;
        }
    }
};

// The result of a pair that the CPU would refuse.
DEVICE f32 no_score() { return __int_as_float(0x7fc00000); }
