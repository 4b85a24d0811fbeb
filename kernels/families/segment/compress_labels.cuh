// Replaces each label by its rank among those in use, which a bit for each possible label tells.
#pragma once

#include <declared/segment/compress_labels.cuh>

#include "image_list.cuh"
#include "runs/prefix_sum.cuh"

struct alignas(8) UsedWord {
    // A bit for each of 32 labels, and the bits that are set in the earlier words of its group.
    u32 bits, earlier;
};

// One image, and its working memory as compress_labels/mod.rs counts it.
struct Census {
    Picture image;
    u32 limit, word_count, group_count;
    UsedWord* words;
    // The labels in each group, and then in the earlier ones. The number of groups that are counted follows.
    u32* groups;

    DEVICE Census(const CompressParams& params, u32 index) : image(picture_in<u32>(params.images, index)) {
        ListedBuffer buffer{params.memory, 0};
        if (params.images.list) buffer = reinterpret_cast<const ListedBuffer*>(global(params.memory))[index];
        limit = params.images.list ? u32(image.width) * u32(image.height) : params.limit;
        word_count = (u64(limit) + 31) / 32, group_count = (word_count + GROUP_WORDS - 1) / GROUP_WORDS;
        words = reinterpret_cast<UsedWord*>(global(buffer.data + -u64(buffer.data) % sizeof(UsedWord)));
        groups = reinterpret_cast<u32*>(words + word_count);
        if (params.images.list && (!buffer.data || reinterpret_cast<u8*>(groups + group_count + 1) - buffer.data > buffer.bytes))
            image = {}, limit = word_count = group_count = 0;
    }
};

// A block has a group of words, and a thread one of them. Label 0 always counts as used.
struct ClearUsedLabels {
    static DEVICE void run(const CompressParams& params) {
        const u32 index = quotient(blockIdx.x, params.groups), word = (blockIdx.x - index * params.groups.value) * GROUP_WORDS + threadIdx.x;
        await_previous_kernel();
        const Census census(params, index);
        if (word < census.word_count) census.words[word] = {word == 0, 0};
        if (word == 0 && census.group_count) census.groups[census.group_count] = 0;
        if (word == 0 && params.results) reinterpret_cast<u32*>(global(params.results))[index] = 0;
    }
};

// A warp has some whole rows of a tile. What lies beyond the image reads as no label.
struct LabelPatch {
    static constexpr int COLUMNS = CENSUS_TILE_WIDTH / WARP, ROWS = CENSUS_TILE_HEIGHT / (CENSUS_THREADS / WARP);
    static constexpr u32 NO_LABEL = ~0u;
    u32 labels[ROWS][COLUMNS];
    i32 left, top;

    DEVICE LabelPatch(const Tile& tile, const Picture& image)
        : left(tile.column * CENSUS_TILE_WIDTH + lane_id()), top(tile.row * CENSUS_TILE_HEIGHT + warp_id() * ROWS) {
        each([&](int row, int column) { labels[row][column] = top + row < image.height && left + column * WARP < image.width ? at(image, row, column) : NO_LABEL; });
    }

    DEVICE u32& at(const Picture& image, int row, int column) const { return image.row<u32>(top + row)[left + column * WARP]; }

    static DEVICE void each(auto work) {
#pragma unroll
        for (int i = 0; i < ROWS * COLUMNS; ++i) work(i / COLUMNS, i % COLUMNS);
    }
};

// Atomics on one address go one at a time, so a block remembers the labels that it has marked.
struct MarkUsedLabels {
    static constexpr int REMEMBERED_BITS = 9;

    static DEVICE void run(const CompressParams& params) {
        __shared__ u32 remembered[1 << REMEMBERED_BITS];
        for (int i = threadIdx.x; i < 1 << REMEMBERED_BITS; i += CENSUS_THREADS) remembered[i] = LabelPatch::NO_LABEL;
        const Tile tile(params.grid, blockIdx.x);
        await_previous_kernel();
        const Census census(params, tile.pair);
        const LabelPatch patch(tile, census.image);
        __syncthreads();
        patch.each([&](int row, int column) {
            const u32 label = patch.labels[row][column];
            const bool repeats_left = __shfl_up_sync(ALL_LANES, label, 1) == label && lane_id() > 0;
            if (repeats_left || (row > 0 && label == patch.labels[row - 1][column]) || label >= census.limit) return;
            if (atomicExch(remembered + (label * 0x9e3779b1 >> (32 - REMEMBERED_BITS)), label) != label)
                atomicOr(&census.words[label / 32].bits, 1u << label % 32);
        });
    }
};

// A block counts a group. The last to finish sums the groups.
struct CountUsedLabels {
    static DEVICE void run(const CompressParams& params) {
        const u32 index = quotient(blockIdx.x, params.groups), group = blockIdx.x - index * params.groups.value, word = group * GROUP_WORDS + threadIdx.x;
        await_previous_kernel();
        const Census census(params, index);
        if (group >= census.group_count) return;
        const PrefixSum used = prefix_sum<GROUP_WORDS>(word < census.word_count ? __popc(census.words[word].bits) : 0);
        if (word < census.word_count) census.words[word].earlier = used.before;
        bool is_last = false;
        if (threadIdx.x == 0) {
            census.groups[group] = used.total;
            __threadfence();
            is_last = atomicAdd(census.groups + census.group_count, 1) == census.group_count - 1;
            __threadfence();
        }
        if (!__syncthreads_or(is_last)) return;

        u32 total = 0;
        for (u32 first = 0; first < census.group_count; first += GROUP_WORDS) {
            const u32 own = first + threadIdx.x;
            const PrefixSum sum = prefix_sum<GROUP_WORDS>(own < census.group_count ? __ldcg(census.groups + own) : 0);
            if (own < census.group_count) census.groups[own] = total + sum.before;
            total += sum.total;
            __syncthreads();
        }
        if (threadIdx.x == 0 && params.results) reinterpret_cast<u32*>(global(params.results))[index] = total - 1 + params.added;
    }
};

struct RankLabels {
    static DEVICE void run(const CompressParams& params) {
        // The last tiles that were marked are the likeliest to be in the cache.
        const Tile tile(params.grid, gridDim.x - 1 - blockIdx.x);
        await_previous_kernel();
        const Census census(params, tile.pair);
        if (census.limit == 0) return;
        const LabelPatch patch(tile, census.image);
        u32 ranks[patch.ROWS][patch.COLUMNS];
        patch.each([&](int row, int column) {
            const u32 label = min(patch.labels[row][column], census.limit - 1);
            const UsedWord word = census.words[label / 32];
            ranks[row][column] = census.groups[label / 32 / GROUP_WORDS] + word.earlier + __popc(word.bits & ((1u << label % 32) - 1));
        });
        patch.each([&](int row, int column) {
            if (patch.labels[row][column] < census.limit) patch.at(census.image, row, column) = ranks[row][column];
        });
    }
};
