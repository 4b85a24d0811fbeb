// The frame loop: each output pixel's components are a function of the source pixel's, whatever the
// two frames' formats. A warp takes one segment of a row, or of the two rows that share their chroma.
//
// An operation's `run` calls `convert_frames` with a function that fills a `Tile`'s output. With `FRAMES_PAIRED`
// it takes the tiles of both rows, and gives the upper one their chroma.
#pragma once

#include "packing.cuh"

template <class Terms>
using FrameParamsWith = WithSettings<FrameParams, Terms>;

using Numbers = Vec<f32, 4>;

// One thread's pixels.
template <class In, class Out>
struct Tile {
    static constexpr int N = FRAME_BYTES / (sizeof(In) > sizeof(Out) ? sizeof(In) : sizeof(Out));
    Place place;
    u32 y;
    Components<In, N> in;
    Components<Out, N> out;

    DEVICE i32 x() const { return (place.segment * WARP + lane_id()) * N; }

    // 2^23 plus an unsigned element. Setting it into the mantissa spares the slow conversion unit.
    DEVICE f32 raised(int c, int i) const {
        const int at = (c * N + i) * sizeof(In);
        return bit_cast<f32>(__byte_perm(in.all.words[at / 4], 0x4b000000, sizeof(In) == 1 ? 0x7440 + at % 4 : 0x7410 + at % 4 * 0x11));
    }

    // `less` is a whole number.
    DEVICE f32 number(int c, int i, f32 less = 0) const {
        if constexpr (std::is_unsigned_v<In>) return raised(c, i) - (0x1p23f + less);
        else return saturate_cast<f32>(in.all.scalar(c * N + i)) - less;
    }

    DEVICE Numbers numbers(int i) const { return {{number(0, i), number(1, i), number(2, i), number(3, i)}}; }

    // `result(i)` gives pixel i's leading components. Floats are truncated and saturated to an integer `Out`.
    template <class Result>
    DEVICE void set(Result result) {
        using Pixel = decltype(result(0));
        constexpr int PER_WORD = 4 / sizeof(Out);
#pragma unroll
        for (int w = 0; w < N / PER_WORD; ++w) {
            Pixel pixels[PER_WORD];
#pragma unroll
            for (int i = 0; i < PER_WORD; ++i) pixels[i] = result(w * PER_WORD + i);
#pragma unroll
            for (int c = 0; c < int(sizeof(Pixel) / sizeof(pixels[0][0])); ++c) out.word(c, w) = word_of(pixels, c);
        }
    }

    template <class Function>
    DEVICE void convert(Function function) {
        set([&](int i) { return function(numbers(i)); });
    }

    // Sets each of the first `count` components to `function(c, element)`.
    template <class Function>
    DEVICE void each_element(u32 count, Function function) {
#pragma unroll
        for (int c = 0; c < 4; ++c)
            if (c < count) out.set(c, Chunk<Out, N>::of_scalars([&](int i) { return Out(function(c, in.all.scalar(c * N + i))); }));
    }

    template <class Value, int K, int COUNT>
    static DEVICE u32 word_of(const Vec<Value, K> (&pixels)[COUNT], int c) {
        if constexpr (std::is_same_v<Value, Out>) {
            return Chunk<Out, COUNT>::of_scalars([&](int i) { return pixels[i][c]; }).words[0];
        } else {
            Vec<std::conditional_t<std::is_integral_v<Out>, i32, f32>, COUNT> wide;
#pragma unroll
            for (int i = 0; i < COUNT; ++i) {
                if constexpr (std::is_integral_v<Out>) wide[i] = __float2int_rz(pixels[i][c]);
                else wide[i] = pixels[i][c];
            }
            return bit_cast<u32>(saturate_cast<Out>(wide));
        }
    }
};

// Gathers the chroma of a group of pixels into its first. Wider types take the first pixel's as it is.
template <class T, int N>
struct ChromaSums {
    static constexpr int WORDS = Chunk<T, N>::WORDS;
    static constexpr u32 EVEN_BYTES = 0x00ff00ff;
    u32 sums[2][WORDS] = {};

    DEVICE void add(Components<T, N>& pixels, u32 mask, bool is_first_row) {
#pragma unroll
        for (int i = 0; i < 2 * WORDS; ++i) {
            const u32 word = pixels.word(1 + i / WORDS, i % WORDS);
            u32& sum = sums[i / WORDS][i % WORDS];
            if constexpr (sizeof(T) == 1) sum += (word & mask & EVEN_BYTES) + __byte_perm(word & mask, 0, 0x4341);
            else if (is_first_row) sum = word;
        }
    }

    // The block's second warp hands its sums to the first. Both call this.
    DEVICE void join(bool is_second) {
        __shared__ u32 handed[2 * WORDS][WARP];
#pragma unroll
        for (int i = 0; i < 2 * WORDS; ++i)
            if (is_second) handed[i][lane_id()] = sums[i / WORDS][i % WORDS];
        __syncthreads();
#pragma unroll
        for (int i = 0; i < 2 * WORDS; ++i) sums[i / WORDS][i % WORDS] += handed[i][lane_id()];
    }

    DEVICE void finish(Components<T, N>& pixels, const FrameParams& params) {
#pragma unroll
        for (int i = 0; i < 2 * WORDS; ++i) {
            u32 sum = sums[i / WORDS][i % WORDS];
            if constexpr (sizeof(T) == 1) sum = (sum + (params.dst.shift[0] == 2 ? sum >> 16 : 0) + params.chroma.bias) >> params.chroma.shift;
            pixels.word(1 + i / WORDS, i % WORDS) = sum;
        }
    }
};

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
    u32 row = first;
#pragma unroll 1
    do {
        tile.y = min(top + row, place.height - 1);
        if constexpr (FROM != FRAMES_WINDOW) tile.in = unpack<In, N, FROM>(params.src, place, tile.y);
        if constexpr (std::is_same_v<In, Out>) tile.out = tile.in;
        operation(tile);
        if constexpr (TO & FRAMES_YUV) {
            if (params.alpha == AlphaRule::Filled) {
#pragma unroll
                for (int w = 0; w < Chunk<Out, N>::WORDS; ++w) tile.out.word(3, w) = params.fill;
            }
            tile.out.reorder(params.dst.order);
        }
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
    const u32 band = quotient(block, params.segments), image = FROM & FRAMES_LISTED ? quotient(band, params.bands) : 0;
    Place place{image, params.size[0], params.size[1], block - band * params.segments.value, 0, (FROM & FRAMES_LISTED) != 0};
    if constexpr (FROM & FRAMES_LISTED) {
        if (!has_planes<FROM>(params.src, place) || !has_planes<TO>(params.dst, place)) return;
        if (params.sizes.data) {
            const i32* size = reinterpret_cast<const i32*>(row_of(params.sizes, image));
            place.width = min(place.width, max(size[0], 0)), place.height = min(place.height, max(size[1], 0));
        }
    }
    const bool is_split = (TO & FRAMES_SUBSAMPLED) && !(FROM & (FRAMES_TABULATED | FRAMES_PAIRED)) && params.splits_rows;
    const u32 rows = (TO & FRAMES_SUBSAMPLED) && !is_split ? 1 << params.dst.shift[1] : 1;
    const u32 own = ((band - image * params.bands.value) * (blockDim.x / WARP) + threadIdx.x / WARP) * rows;
    const u32 first = is_split ? own % 2 : 0, top = own - first, left = place.segment * (WARP * N);
    if (top >= place.height || left >= place.width) return;
    place.lanes = min((place.width - left + N - 1) / N, WARP);
    if constexpr (FROM & FRAMES_PAIRED) convert_pair<In, Out, FROM, TO>(params, place, top, operation);
    else convert_rows<In, Out, FROM, TO>(params, place, top, first, first + rows, is_split, operation);
}

// FROM and TO are the sets of frames that the kernel is built for.
template <class In, class Out, u32 FROM, u32 TO>
DEVICE void convert_frames(const FrameParams& params, auto operation) {
    if constexpr (FROM & FRAMES_TABULATED) {
        __syncthreads();
#pragma unroll 1
        for (u32 block = blockIdx.x; block < params.blocks; block += gridDim.x) convert_block<In, Out, FROM, TO>(params, block, operation);
    } else {
        await_previous_kernel();
        convert_block<In, Out, FROM, TO>(params, blockIdx.x, operation);
    }
}
