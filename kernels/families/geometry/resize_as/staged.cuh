// Output rows of bytes that wait in shared memory, from where neighbouring lanes can store neighbouring addresses.
#pragma once

#include <base/common.cuh>
#include <declared/geometry/resize_as.cuh>

// Where the resized picture lies along one axis of the image that is written.
struct Extent {
    i32 begin, end;

    DEVICE Extent(const ResampleAxis& axis, i32 size) : begin(max(axis.place, 0)), end(i32(min(i64(axis.place) + axis.outputs, i64(size)))) {}

    DEVICE bool holds(u32 place) const { return place - begin < u32(end - begin); }
    DEVICE bool meets(i32 start, i32 count) const { return start < end && begin - start < count; }
    DEVICE i32 nearest(u32 place) const { return max(i32(min(place, u32(end - 1))), begin); }
};

// One warp's, with up to PIXELS across for each lane. A pixel is a word, whose byte c is channel c.
template <int PIXELS>
struct StagedRows {
    // The first row's first pixel, and the pixels from one row to the next.
    u32* pixels;
    i32 pitch;
    // Their place in the output, and their size.
    i32 x, y, width, height;

    // Calls `visit(pixel, column, row)` on this lane's pixels.
    DEVICE void each(auto visit) const {
#pragma unroll(PIXELS == 1 ? 2 : 1)
        for (i32 row = 0; row < height; ++row) {
#pragma unroll
            for (int i = 0; i < PIXELS; ++i) visit(pixels[row * pitch + i * WARP + lane_id()], i * WARP + lane_id(), row);
        }
    }

    // Calls `store(pixel, to)` on those that are written, for rows that start at `to`.
    DEVICE void store_each(u8* to, i32 step, u32 pixel_bytes, auto store) const {
        to += lane_id() * pixel_bytes;
#pragma unroll(PIXELS == 1 ? 2 : 1)
        for (i32 row = 0; row < height; ++row, to += step) {
#pragma unroll
            for (int i = 0; i < PIXELS; ++i)
                if (i * WARP + lane_id() < width) store(pixels[row * pitch + i * WARP + lane_id()], global(to + i * WARP * pixel_bytes));
        }
    }

    // Stores the first BYTES bytes of each pixel, with nothing between them.
    template <int BYTES>
    DEVICE void store_packed(u8* to, i32 step) const {
        if ((u32(u64(to)) | u32(step) | width * BYTES) % 4 != 0) {
            return store_each(to, step, BYTES, [](u32 pixel, u8* to) {
#pragma unroll
                for (int i = 0; i < BYTES; ++i) to[i] = pixel >> 8 * i;
            });
        }
        __syncwarp();
        const u32* row = pixels;
        to += 4 * lane_id();
#pragma unroll(PIXELS == 1 ? 4 : 1)
        for (i32 left = height; left > 0; --left, to += step, row += pitch) {
            constexpr int WORDS = (PIXELS * BYTES + 3) / 4;
            u32 words[WORDS];
#pragma unroll
            for (int i = 0; i < WORDS; ++i) {
                const u32 word = min(i * WARP + lane_id(), PIXELS * BYTES * WARP / 4 - 1), *const from = row + 4 * word / BYTES;
                if constexpr (BYTES == 4) {
                    words[i] = from[0];
                } else if constexpr (BYTES == 3) {
                    words[i] = __byte_perm(from[0], from[1], 0x654210 >> word % 3 * 4);
                } else {
                    const uint4 four = *reinterpret_cast<const uint4*>(from);
                    words[i] = __byte_perm(__byte_perm(four.x, four.y, 0x40), __byte_perm(four.z, four.w, 0x40), 0x5410);
                }
            }
#pragma unroll
            for (int i = 0; i < WORDS; ++i)
                if (4 * (i * WARP + lane_id()) < width * BYTES) reinterpret_cast<u32*>(global(to))[i * WARP] = words[i];
        }
    }
};

// Pads the rows where the picture does not reach, and gives them to the sink. The whole warp calls it.
template <int PIXELS, class Sink>
DEVICE void store_rows(const StagedRows<PIXELS>& rows, const Extent (&extents)[2], const Sink& sink) {
    if constexpr (Sink::PADS) {
        const auto& [across, down] = extents;
        if (rows.x < across.begin || rows.x + rows.width > across.end || rows.y < down.begin || rows.y + rows.height > down.end) {
            rows.each([&](u32& pixel, u32 column, u32 row) {
                if (!across.holds(rows.x + column) || !down.holds(rows.y + row)) pixel = sink.fill();
            });
        }
    }
    sink.put(rows);
}
