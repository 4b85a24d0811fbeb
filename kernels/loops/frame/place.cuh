// A warp's segments of a frame's rows, and how they come into shared memory. The whole warp calls these.
#pragma once

#include <base/segment.cuh>
#include <declared/loops/frame.cuh>

// In ten bits, two pixels take this many bytes.
constexpr u32 GROUP_BYTES = 5;

// Each of four planes has a part of a warp's stage. Interleaved components take those parts together.
constexpr int PLANE_STAGE = stage_bytes(FRAME_BYTES);

DEVICE Stage frame_stage(u32 warp) {
    __shared__ __align__(LINE) u8 stages[FRAME_THREADS / WARP][4 * PLANE_STAGE];
    return Stage::at(stages[warp]);
}

// Sets the bytes of a staged segment that are past the row's end. Its last `unit` bytes repeat.
static __device__ __noinline__ void repeat_last(Row row, u32 first, u32 wanted, u32 unit, Stage stage, u32 offset, u32 swizzle) {
    const Staged staged{stage, offset, swizzle};
    for (u32 at = max(row.bytes, first) + lane_id(); at < first + wanted; at += WARP) {
        const i32 from = row.bytes - unit + (at - row.bytes) % unit;
        const u32 byte = from < 0 ? 0x80 : global(row.data)[from];
        staged.place_of(at - first).write<1>(&byte);
    }
}

// A warp's part of one image.
struct Place {
    Stage stage;
    u32 image, width, height;
    u32 segment, lanes;
    bool batched;
    // Whether some of its pixels share their chroma with pixels outside the frame.
    bool cuts_groups;

    DEVICE DevicePlane plane(const DevicePlane& given) const {
        if (!batched) return given;
        const u8* record = row_of(given, image);
        return {*reinterpret_cast<u8* const*>(record), *reinterpret_cast<const i32*>(record + sizeof(u8*)), 0};
    }

    DEVICE Row row(const FramePlanes& frame, int index, u32 y, u32 pixel_bytes) const {
        return {row_of(plane(frame.planes[index]), y), width * pixel_bytes};
    }

    DEVICE Row ten_bit_row(const FramePlanes& frame, u32 y) const { return {row_of(plane(frame.planes[0]), y), (width + 1) / 2 * GROUP_BYTES}; }

    DEVICE u32 chroma_rows(const FramePlanes& frame) const { return (height + frame.round[1]) >> frame.shift[1]; }

    DEVICE Row chroma_row(const FramePlanes& frame, int index, u32 y, u32 sample_bytes) const {
        const u32 row = min(y >> frame.shift[1], chroma_rows(frame) - 1), samples = (width + frame.round[0]) >> frame.shift[0];
        return {row_of(plane(frame.planes[index]), row), chroma_rows(frame) ? samples * sample_bytes : 0};
    }

    DEVICE Span span(Row row, u32 lane_bytes) const { return row.span(segment * WARP * lane_bytes, WARP * lane_bytes); }

    template <class C>
    DEVICE C load(Row row) const { return load_segment<C>(span(row, C::BYTES), stage); }

    template <class C>
    DEVICE void store(Row row, const C& chunk) const { store_segment(span(row, C::BYTES), chunk, stage); }
};

// One row of each plane of a source. They all travel at once, by the same code whatever the format.
template <class T, int N, u32 FRAMES>
struct StagedRows {
    Staged planes[4];

    DEVICE StagedRows(const FramePlanes& frame, const Place& place, u32 y) {
#pragma unroll
        for (int i = 0; i < 4; ++i) planes[i].stage = place.stage + i * PLANE_STAGE;
        __syncwarp();
        each_row(frame, place, y, [&](int i, Row row, u32 lane_bytes, u32) {
            if (i == 0) planes[i].template request<4 * N * sizeof(T)>(place.span(row, lane_bytes), lane_bytes);
            else planes[i].template request<N * sizeof(T)>(place.span(row, lane_bytes));
        });
        if (place.cuts_groups) {
            each_row(frame, place, y, [&](int i, Row row, u32 lane_bytes, u32 unit) { repeat_last(row, place.segment * WARP * lane_bytes, place.lanes * lane_bytes, unit, planes[i].stage, planes[i].offset, planes[i].swizzle); });
        }
        arrive(planes);
    }

    // Calls `use(plane, row, a lane's bytes, the bytes that repeat past the row's end)`.
    static DEVICE void each_row(const FramePlanes& frame, const Place& place, u32 y, auto use) {
        const bool is_packed = (FRAMES & FRAMES_SUBSAMPLED) && frame.arrangement >= Arrangement::Yuyv;
        const bool has_ten_bits = (FRAMES & FRAMES_TEN_BITS) && frame.arrangement >= Arrangement::Uyvp;
        const u32 pixel_bytes = (frame.arrangement == Arrangement::Interleaved ? frame.components : 1 + is_packed) * sizeof(T);
        if (has_ten_bits) return use(0, place.ten_bit_row(frame, y), N / 2 * GROUP_BYTES, GROUP_BYTES);
        use(0, place.row(frame, 0, y, pixel_bytes), N * pixel_bytes, pixel_bytes << is_packed);
#pragma unroll
        for (int i = 1; i < 4 && frame.planes[i].data; ++i) {
            if constexpr (FRAMES & FRAMES_SUBSAMPLED) {
                const u32 sample_bytes = sizeof(T) << (frame.arrangement == Arrangement::Semiplanar);
                use(i, place.chroma_row(frame, i, y, sample_bytes), N * sample_bytes >> frame.shift[0], sample_bytes);
            } else {
                use(i, place.row(frame, i, y, sizeof(T)), N * sizeof(T), sizeof(T));
            }
        }
    }

    template <class C>
    DEVICE C chunk(int plane) const { return planes[plane].template chunk<C>(); }
};
