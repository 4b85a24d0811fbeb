// The frame loop: each output pixel's components are a function of the source pixel's, whatever the
// two frames' formats. A warp takes one segment of a row, or of the two rows that share their chroma.
//
// An operation's `run` calls `convert_frames` with a function that fills a `Tile`'s output. With `FRAMES_PAIRED`
// it takes the tiles of both rows, and gives the upper one their chroma.
#pragma once

#include "samples.cuh"

template <class Terms>
using FrameParamsWith = WithSettings<FrameParams, Terms>;

// A batch's lists are out of the host's sight, so an image with a null plane is passed over here.
template <u32 FRAMES>
DEVICE bool has_planes(const FramePlanes& frame, const Place& place) {
    bool all = true;
#pragma unroll
    for (int i = 0; i < ((FRAMES & FRAMES_YUV) ? 4 : 1) && (i == 0 || frame.planes[i].data); ++i) all &= place.plane(frame.planes[i]).data != nullptr;
    return all;
}

// Rows `first` up to `end` of those from `top` on that share their chroma.
template <class In, class Out, u32 FROM, u32 TO>
DEVICE void convert_rows(const FrameParams& params, const Place& place, u32 top, u32 first, u32 end, bool is_split, auto operation) {
    constexpr int N = Tile<In, Out>::N;
    Tile<In, Out> tile{place};
    ChromaSums<Out, N> chroma;
    // The old alpha is loaded only once the source has come.
    if (const u32 x = (place.segment * WARP + lane_id()) * N; (TO & FRAMES_COLOUR) && params.alpha == AlphaRule::Kept && params.dst.arrangement == Arrangement::Interleaved && x < place.width)
        prefetch(place.row(params.dst, 0, top, 0).data + x * params.dst.components * sizeof(Out));
    u32 row = first;
#pragma unroll 1
    do {
        tile.y = min(top + row, place.height - 1);
        if constexpr (FROM != FRAMES_WINDOW) tile.in = unpack<In, N, FROM>(params.src, place, tile.y);
        tile.template run<TO>(params, operation);
        if constexpr (TO & FRAMES_YUV) tile.out.reorder(params.dst.order);
        if (!((TO & FRAMES_SUBSAMPLED) && params.dst.shift[0])) return pack<TO>(params.dst, place, top, tile.out, params.alpha == AlphaRule::Kept);
        if (params.dst.arrangement < Arrangement::Yuyv) pack_plane(params.dst, place, tile.y, 0, tile.out);
        chroma.add(tile.out, params.chroma.masks[(top + row) % 2], row == 0);
    } while (++row < end);
    if constexpr (TO & FRAMES_SUBSAMPLED) {
        if (is_split) chroma.join(first);
        if (first) return;
        chroma.finish(tile.out, params);
        pack_chroma<TO>(params.dst, place, top, tile.out);
    }
}

// A row that has its own chroma stands for both.
template <class In, class Out, u32 FROM, u32 TO>
DEVICE void convert_pair(const FrameParams& params, const Place& place, u32 top, auto operation) {
    constexpr int N = Tile<In, Out>::N;
    Tile<In, Out> upper{place, top, unpack<In, N, FROM>(params.src, place, top)}, lower = upper;
    const bool has_lower = params.dst.shift[1] && top + 1 < place.height;
    if (has_lower) lower.y = top + 1, lower.in = unpack<In, N, FROM>(params.src, place, lower.y);
    operation(upper, lower);
    upper.out.reorder(params.dst.order);
    if (params.dst.arrangement < Arrangement::Yuyv) pack_plane(params.dst, place, top, 0, upper.out);
    if (has_lower) pack_plane(params.dst, place, lower.y, 0, lower.out);
    pack_chroma<TO>(params.dst, place, top, upper.out);
}

template <class In, class Out, u32 FROM, u32 TO>
DEVICE void convert_block(const FrameParams& params, u32 block, auto operation) {
    constexpr int N = Tile<In, Out>::N;
    const u32 warp = warp_id(), band = quotient(block, params.segments), image = FROM & FRAMES_LISTED ? quotient(band, params.bands) : 0;
    Place place{frame_stage(warp), image, params.size[0], params.size[1], block - band * params.segments.value, 0, (FROM & FRAMES_LISTED) != 0, false};
    if constexpr (FROM & FRAMES_LISTED) {
        await_previous_kernel();
        if (!has_planes<FROM>(params.src, place) || !has_planes<TO>(params.dst, place)) return;
        if (params.sizes.data) {
            const i32* size = reinterpret_cast<const i32*>(row_of(params.sizes, image));
            place.width = min(place.width, max(size[0], 0)), place.height = min(place.height, max(size[1], 0));
        }
    }
    const bool is_split = (TO & FRAMES_SUBSAMPLED) && !(FROM & (FRAMES_TABULATED | FRAMES_PAIRED)) && params.splits_rows;
    const u32 rows = (TO & FRAMES_SUBSAMPLED) && !is_split ? 1 << params.dst.shift[1] : 1;
    const u32 own = ((band - image * params.bands.value) * (blockDim.x / WARP) + warp) * rows;
    const u32 first = is_split ? own % 2 : 0, top = own - first, left = place.segment * (WARP * N);
    if (top >= place.height || left >= place.width) return;
    place.lanes = min((place.width - left + N - 1) / N, WARP);
    if constexpr ((FROM | TO) & FRAMES_SUBSAMPLED) {
        const bool is_ragged = place.width % (1 << max(params.src.shift[0], params.dst.shift[0]));
        place.cuts_groups = (is_ragged && left + WARP * N > place.width) || place.height == 1;
    }
    if constexpr (!(FROM & (FRAMES_LISTED | FRAMES_TABULATED))) await_previous_kernel();
    if constexpr (FROM & FRAMES_PAIRED) convert_pair<In, Out, FROM, TO>(params, place, top, operation);
    else convert_rows<In, Out, FROM, TO>(params, place, top, first, first + rows, is_split, operation);
}

// Starts to fetch the first plane of a block's source, while the block builds its tables or converts another part.
template <class T>
DEVICE void expect_block(const FrameParams& params, u32 block) {
    const u32 band = quotient(block, params.segments), y = band * (FRAME_THREADS / WARP) + threadIdx.x / WARP;
    const u32 x = ((block - band * params.segments.value) * WARP + lane_id()) * Tile<T, T>::N;
    const u32 channels = params.src.arrangement == Arrangement::Interleaved ? params.src.components : 1;
    if (!params.by_samples && x < params.size[0] && y < params.size[1]) prefetch(row_of(params.src.planes[0], y) + x * channels * sizeof(T));
}

// FROM and TO are the sets of frames that the kernel is built for.
template <class In, class Out, u32 FROM, u32 TO>
DEVICE void convert_frames(const FrameParams& params, auto operation) {
    const auto each_block = [&](auto convert) {
        if constexpr (FROM & FRAMES_TABULATED) {
#pragma unroll 1
            for (u32 block = blockIdx.x; block < params.blocks; block += gridDim.x) convert(block);
        } else {
            convert(blockIdx.x);
        }
    };
    if constexpr (FROM & FRAMES_TABULATED) __syncthreads();
    // Twin of `can_go_by_samples`.
    if constexpr ((FROM & FRAMES_COLOUR) && !(FROM & FRAMES_LISTED)) {
        if (params.by_samples) return each_block([&](u32 block) { convert_samples<In, Out, FROM, TO>(params, block, operation); });
    }
    each_block([&](u32 block) {
        if constexpr (FROM & FRAMES_TABULATED) expect_block<In>(params, block + gridDim.x);
        convert_block<In, Out, FROM, TO>(params, block, operation);
    });
}
