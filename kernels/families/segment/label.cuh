// Gives each region of equal pixels the index of its first, or each region of a mask one more than that.
#pragma once

#include <base/chunk.cuh>
#include <declared/segment/label.cuh>

#include "runs/runs.cuh"

constexpr u32 NO_LABEL = ~0u;

DEVICE u32* first_pixels(const LabelParams& params) { return reinterpret_cast<u32*>(global(params.first_pixels)); }

DEVICE u32 label_of(const RunTile& tile, i32 width, u32 place) {
    return (tile.top + place / RUN_TILE_WIDTH) * u32(width) + tile.left + place % RUN_TILE_WIDTH;
}

// The destination has the size. It has no pixels if either image is unusable.
DEVICE Picture find_images(const LabelParams& params, u32 index, Picture& src) {
    const Picture dst = picture_in<u32>(params.dst, index);
    const ListedImage image = listed_image(params.src, index);
    const bool is_aligned = ((u32(u64(image.data)) | u32(image.step)) & (params.element_bytes - 1)) == 0;
    src = {image.data, image.step, dst.width, dst.height};
    return !params.src.list || (is_aligned && usable<u8>(image.data, image.step, dst.width, params.element_bytes)) ? dst : Picture{};
}

DEVICE u32& members_at(const LabelParams& params, const RunTile& tile) {
    return reinterpret_cast<u32*>(global(params.members))[tile.word_index(tile.word_x(), tile.word_y())];
}

// `links_of(tile, src)` gives the links of the thread's word.
DEVICE void label_tile(const LabelParams& params, auto links_of) {
    const RunTile tile(params.memory, blockIdx.x);
    await_previous_kernel();
    Picture src;
    if (!tile.is_in(find_images(params, tile.image, src))) return;
    join_in_tile(tile, src, links_of(tile, src), params.diagonal, NO_SEED, [&](u32 node, int place) {
        first_pixels(params)[node] = place < 0 ? NO_LABEL : label_of(tile, src.width, place);
    });
}

template <class T>
DEVICE void join_tiles(const LabelParams& params, auto linked) {
    const RunTile tile(params.memory, blockIdx.x);
    await_previous_kernel();
    Picture src;
    if (!tile.is_in(find_images(params, tile.image, src))) return;
    join_across_edges(tile, src, params.diagonal, [&](i32 x, i32 y) { return src.row<T>(y)[x]; }, linked);
}

template <class T>
struct LabelTiles {
    static constexpr int BITS = 8 * sizeof(T), PACKED = 4 / sizeof(T), PIECE = 32 / sizeof(T);

    static DEVICE void run(const LabelParams& params) {
        label_tile(params, [&](const RunTile& tile, const Picture& src) { return links_of(src, tile.word_x(), tile.word_y(), params.diagonal); });
    }

    // A bit for each pixel that is packed in them.
    static DEVICE u32 unequal(u32 a, u32 b) {
        if constexpr (PACKED == 1) return a != b;
        constexpr u32 LOW = PACKED == 4 ? 0x7f7f7f7f : 0x7fff7fff, GATHER = PACKED == 4 ? 0x00204081 : 0x00008001;
        const u32 difference = a ^ b;
        return ((((difference & LOW) + LOW) | difference) & ~LOW) * GATHER >> (32 - PACKED);
    }

    static DEVICE WordLinks links_of(const Picture& src, i32 x, i32 y, bool diagonal) {
        if (x >= src.width || y >= src.height) return {};
        const T *const row = src.row<T>(y), *const row_above = src.row<T>(max(y - 1, 0));
        u32 last = u32(row[max(x - 1, 0)]) << (32 - BITS), last_above = u32(row_above[max(x - 1, 0)]) << (32 - BITS);
        u32 left = 0, up = 0, falling = 0, rising = 0;
#pragma unroll
        for (int first = 0; first < WORD_PIXELS; first += PIECE) {
            const auto own = Chunk<T, PIECE>::load(reinterpret_cast<const u8*>(row), src.width, x + first);
            const auto above = Chunk<T, PIECE>::load(reinterpret_cast<const u8*>(row_above), src.width, x + first);
#pragma unroll
            for (int w = 0; w < own.WORDS; ++w) {
                const u32 before = __funnelshift_lc(last, own.words[w], BITS), before_above = __funnelshift_lc(last_above, above.words[w], BITS);
                const int at = first + w * PACKED;
                last = own.words[w], last_above = above.words[w];
                left |= unequal(last, before) << at, up |= unequal(last, last_above) << at;
                if (diagonal) falling |= unequal(last, before_above) << at, rising |= unequal(before, last_above) << at;
            }
        }
        const u32 members = first_bits(src.width - x);
        return {members, members & ~left, members & ~up, members & ~falling, members & ~rising};
    }
};

struct LabelMaskTiles {
    static DEVICE void run(const LabelParams& params) {
        // Links that leave the tile are ignored, so its own words are all that it needs.
        __shared__ u32 of_word[RUN_THREADS];
        label_tile(params, [&](const RunTile& tile, const Picture& src) {
            u32 own = 0;
            if (tile.word_x() < src.width && tile.word_y() < src.height) {
                const auto pixels = Chunk<u8, WORD_PIXELS>::load(src.row<u8>(tile.word_y()), src.width, tile.word_x());
#pragma unroll
                for (int w = 0; w < pixels.WORDS; ++w) own |= LabelTiles<u8>::unequal(pixels.words[w], 0) << 4 * w;
                members_at(params, tile) = own;
            }
            of_word[threadIdx.x] = own;
            __syncthreads();
            const auto earlier = [&](u32 words) { return threadIdx.x >= words ? of_word[threadIdx.x - words] : 0; };
            const u32 above = earlier(TILE_WORDS), before = __funnelshift_l(earlier(1), own, 1);
            return WordLinks{own, own & before, own & above, own & __funnelshift_l(earlier(TILE_WORDS + 1), above, 1), before & above};
        });
    }
};

template <class T>
struct JoinLabelledTiles {
    static DEVICE void run(const LabelParams& params) {
        join_tiles<T>(params, [](T a, T b) { return a == b; });
    }
};

struct JoinMaskTiles {
    static DEVICE void run(const LabelParams& params) {
        join_tiles<u8>(params, [](u8 a, u8 b) { return a && b; });
    }
};

// Each root learns its set's first pixel, and becomes the parent of the nodes that runs refer to. A thread has a slot.
struct FindFirstPixels {
    static DEVICE void run(const LabelParams& params) {
        const RunTile tile(params.memory, blockIdx.x);
        await_previous_kernel();
        Picture src;
        if (!tile.is_in(find_images(params, tile.image, src))) return;
        for (u32 slot = threadIdx.x; slot < tile.slots(); slot += blockDim.x) {
            const u32 node = tile.node(slot), first = first_pixels(params)[node];
            if (first == NO_LABEL) continue;
            const u32 root = tile.nodes().parents[node] = tile.nodes().root(node);
            if (first < __ldcg(first_pixels(params) + root)) atomicMin(first_pixels(params) + root, first);
        }
    }
};

// A warp writes whole rows of the tile.
template <bool IS_MASK>
struct LabelWriter {
    static constexpr int WARP_ROWS = WARP / TILE_WORDS;

    static DEVICE void run(const LabelParams& params) {
        __shared__ u32 of_slot[EDGE_SLOTS];
        const RunTile tile(params.memory, blockIdx.x);
        await_previous_kernel();
        Picture src;
        const Picture dst = find_images(params, tile.image, src);
        if (!tile.is_in(dst)) return;
        const bool has_word = tile.word_x() < dst.width && tile.word_y() < dst.height;
        const WordRuns own = has_word ? tile.word(tile.word_x(), tile.word_y()) : WordRuns{0, 1};
        for (u32 slot = threadIdx.x; slot < tile.slots(); slot += RUN_THREADS)
            of_slot[slot] = first_pixels(params)[tile.nodes().parents[tile.node(slot)]];
        const u32 members = IS_MASK && has_word ? members_at(params, tile) : 0;

        constexpr u32 NO_CODE = ~0u;
        u32 codes[WARP];
#pragma unroll
        for (int word = 0; word < WARP; ++word) {
            const WordRuns runs{__shfl_sync(ALL_LANES, own.starts, word), __shfl_sync(ALL_LANES, own.earlier, word)};
            const bool is_member = !IS_MASK || (__shfl_sync(ALL_LANES, members, word) >> lane_id() & 1);
            codes[word] = is_member ? tile.codes()[runs.run_at(1u << lane_id())] : NO_CODE;
        }
        __syncthreads();
        const i32 top = tile.top + warp_id() * WARP_ROWS, left = tile.left + lane_id();
#pragma unroll
        for (int word = 0; word < WARP; ++word) {
            const i32 x = left + word % TILE_WORDS * WORD_PIXELS, y = top + word / TILE_WORDS;
            const u32 code = codes[word];
            const u32 label = IS_MASK && code == NO_CODE ? 0 : IS_MASK + (code >= OPEN_CODE ? of_slot[code - OPEN_CODE] : label_of(tile, dst.width, code));
            if (x < dst.width && y < dst.height) dst.row<u32>(y)[x] = label;
        }
    }
};

struct WriteLabels : LabelWriter<false> {};
struct WriteMaskLabels : LabelWriter<true> {};
