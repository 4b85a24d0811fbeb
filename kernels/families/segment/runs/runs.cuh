// Finds connected regions in a fixed number of launches, whatever their shapes. runs/mod.rs lays out the memory.
//
// A thread has a word: 32 pixels of a row, as bits. A block numbers its tile's runs of connected pixels, and joins them in
// shared memory. That settles each set that stays inside the tile. One that reaches the edge takes the slot of one of its
// edge pixels, and only slots are nodes of the image's union-find, which the next launch joins across the tiles' edges.
#pragma once

#include <base/union_find.cuh>
#include <declared/segment/runs.cuh>

#include "../image_list.cuh"
#include "prefix_sum.cuh"

constexpr int WORD_PIXELS = 32, TILE_WORDS = RUN_TILE_WIDTH / WORD_PIXELS, TILE_PIXELS = RUN_TILE_WIDTH * RUN_TILE_HEIGHT;
constexpr int EDGE_SLOTS = 2 * (RUN_TILE_WIDTH + RUN_TILE_HEIGHT);
static_assert(RUN_THREADS == TILE_WORDS * RUN_TILE_HEIGHT);

// A run's code is the place in the tile of its set's first pixel, or this plus the set's slot.
constexpr u32 OPEN_CODE = TILE_PIXELS;
// The set of a tile's seed has this slot, and this node.
constexpr u32 SEED_SLOT = EDGE_SLOTS, SEED_NODE = 0;
constexpr int NO_SEED = -1;

// For each pixel of a word, with the first in the lowest bit.
struct WordLinks {
    // Whether it is in any region.
    u32 members;
    // Whether it is linked to the pixel on its left, above it, and above on the left.
    u32 left, up, falling;
    // Whether the pixel on its left is linked to the one above it.
    u32 rising;
};

struct alignas(8) WordRuns {
    // The pixels at which a run starts, and the runs that start in the tile's earlier words.
    u32 starts, earlier;

    // The last run that starts at or before the lowest of `pixels`.
    DEVICE u32 run_at(u32 pixels) const { return earlier + __popc(starts & (pixels ^ (pixels - 1))) - 1; }
};

DEVICE u32 first_bits(i32 count) { return count <= 0 ? 0 : ~0u >> max(WORD_PIXELS - count, 0); }

// A tile's place, and its parts of the working memory.
struct RunTile {
    const RunMemory& memory;
    u32 number, image;
    i32 left, top;

    DEVICE RunTile(const RunMemory& memory, u32 number) : memory(memory), number(number) {
        const Tile tile(memory.grid, number);
        image = tile.pair, left = tile.column * RUN_TILE_WIDTH, top = tile.row * RUN_TILE_HEIGHT;
    }

    DEVICE bool is_in(const Picture& picture) const { return left < picture.width && top < picture.height; }
    DEVICE u32 slots() const { return 2 * (memory.tile_width + memory.tile_height); }
    DEVICE u32 node(u32 slot) const { return slot == SEED_SLOT ? SEED_NODE : 1 + number * slots() + slot; }
    DEVICE UnionFind nodes() const { return {reinterpret_cast<u32*>(global(memory.parents))}; }
    DEVICE u16* codes() const { return reinterpret_cast<u16*>(global(memory.codes)) + u64(number) * (memory.tile_width * memory.tile_height); }
    DEVICE u64 word_index(i32 x, i32 y) const { return (u64(image) * memory.height + y) * memory.words_across + x / WORD_PIXELS; }
    DEVICE WordRuns& word(i32 x, i32 y) const { return reinterpret_cast<WordRuns*>(global(memory.words))[word_index(x, y)]; }

    // The first pixel of this thread's word.
    DEVICE i32 word_x() const { return left + threadIdx.x % TILE_WORDS * WORD_PIXELS; }
    DEVICE i32 word_y() const { return top + threadIdx.x / TILE_WORDS; }

    // Slots go along the top row, the bottom row, the left column and the right column.
    DEVICE u32 row_slot(bool is_bottom, i32 x) const { return is_bottom * memory.tile_width + x; }
    DEVICE u32 column_slot(bool is_right, i32 y) const { return 2 * memory.tile_width + is_right * memory.tile_height + y; }

    DEVICE u32 place_of(u32 slot) const {
        const u32 width = memory.tile_width, height = memory.tile_height, down = slot - 2 * width;
        if (slot < 2 * width) return slot < width ? slot : (height - 1) * RUN_TILE_WIDTH + slot - width;
        return down < height ? down * RUN_TILE_WIDTH : (down - height) * RUN_TILE_WIDTH + width - 1;
    }
};

// The whole block calls it, with its words' links, of which those that leave the tile are ignored. `seed` is a place in the
// tile. `describe(node, place)` gets each of the tile's nodes: with its set's first pixel if it stands for one, or else -1.
DEVICE void join_in_tile(const RunTile& tile, const Picture& picture, WordLinks links, bool diagonal, int seed, auto describe) {
    __shared__ u32 entries[TILE_PIXELS], members[RUN_THREADS], peaks[RUN_THREADS];
    __shared__ WordRuns words[RUN_THREADS];
    const OrderedUnionFind<true> sets{entries};
    const u32 word = threadIdx.x, has_left = word % TILE_WORDS ? ~0u : ~1u;

    const u32 starts = links.members & ~(links.left & has_left);
    const PrefixSum runs = prefix_sum<RUN_THREADS>(__popc(starts));
    const WordRuns own{starts, runs.before};
    words[word] = own, members[word] = links.members;
    if (tile.word_x() < picture.width && tile.word_y() < picture.height) tile.word(tile.word_x(), tile.word_y()) = own;
    __syncthreads();

    // Two runs first touch where one of them starts. Only if both start there can they touch by a corner alone.
    const WordRuns above = words[word < TILE_WORDS ? word : word - TILE_WORDS];
    const u32 has_above = word < TILE_WORDS ? 0 : links.members, straight = has_above & links.up & (starts | above.starts);
    const u32 corners = diagonal && word >= TILE_WORDS ? has_left & ~links.up : 0;

    // The first run that one touches simply becomes its parent. A root's entry is the place of its first pixel.
    const u32 falling = corners & links.falling & starts, rising = corners & links.rising & above.starts;
    const auto run_above = [&](u32 pixel) { return above.run_at(pixel) - ((falling & above.starts & pixel) != 0); };
    u32 unjoined = straight | falling;
    for (u32 left = starts, run = own.earlier; left; ++run) {
        const u32 start = left & -left;
        left ^= start;
        const u32 touching = unjoined & ((left & -left) - start), first = touching & -touching;
        *sets.place(run) = touching ? run_above(first) : word * WORD_PIXELS + __ffs(start) - 1;
        unjoined ^= first;
    }
    // The pixels that are linked to the one two to their left, by way of the one between and above them.
    peaks[word] = rising << 1 & falling;
    __syncthreads();
    for (u32 run = word; run < runs.total; run += RUN_THREADS) sets.root(run);

    // The fourth side of a diamond joins nothing new. Checkerboards and halftones are made of them.
    const u32 new_rising = rising ? rising & ~(falling << 1 & peaks[word - TILE_WORDS]) : 0;
    for (u32 left = unjoined | new_rising; left; left &= left - 1)
        sets.join(own.run_at(left) - ((rising & starts & left & -left) != 0), above.run_at(left));
    __syncthreads();

    // A root's entry gains the highest of its set's slots, in its upper half.
    constexpr int TURNS = EDGE_SLOTS / RUN_THREADS + 1;
    constexpr u32 NO_RUN = ~0u;
    u32 roots[TURNS];
#pragma unroll
    for (int turn = 0; turn < TURNS; ++turn) {
        const u32 slot = turn * RUN_THREADS + word, place = slot < tile.slots() ? tile.place_of(slot) : u32(slot == SEED_SLOT ? seed : NO_SEED);
        const u32 pixel = 1u << place % WORD_PIXELS;
        const bool is_member = place < TILE_PIXELS && (members[place / WORD_PIXELS] & pixel);
        const u32 root = roots[turn] = is_member ? sets.root(words[place / WORD_PIXELS].run_at(pixel)) : NO_RUN;
        const bool is_last = __shfl_down_sync(ALL_LANES, root, 1) != root || lane_id() == WARP - 1;
        if (is_member && is_last) atomicMax(sets.place(root), (OPEN_CODE + slot) << 16 | u16(sets.entry(root)));
    }
    __syncthreads();

#pragma unroll
    for (int turn = 0; turn < TURNS; ++turn) {
        const u32 slot = turn * RUN_THREADS + word;
        if (slot >= tile.slots()) continue;
        const bool is_member = roots[turn] != NO_RUN;
        const u32 entry = is_member ? sets.entry(roots[turn]) : 0, chosen = is_member ? (entry >> 16) - OPEN_CODE : slot;
        tile.nodes().parents[tile.node(slot)] = tile.node(chosen);
        describe(tile.node(slot), is_member && chosen == slot ? int(u16(entry)) : -1);
    }
    for (u32 run = word; run < runs.total; run += RUN_THREADS) {
        const u32 entry = sets.entry(sets.root(run));
        tile.codes()[run] = entry >> 16 ? entry >> 16 : entry;
    }
}

// A block has a tile, and a thread a pixel of its top row or left column. `read(x, y)` gives what `linked` compares.
DEVICE void join_across_edges(const RunTile& tile, const Picture& picture, bool diagonal, auto read, auto linked) {
    const bool on_top = threadIdx.x < RUN_TILE_WIDTH;
    const i32 along = on_top ? threadIdx.x : threadIdx.x - RUN_TILE_WIDTH;
    const i32 x = tile.left + (on_top ? along : 0), y = tile.top + (on_top ? 0 : along);
    if (x >= picture.width || y >= picture.height || (on_top ? y : x) == 0) return;

    // The square of this pixel, the one before it along the edge, and the two across from them.
    const i32 before_x = max(x - on_top, 0), before_y = max(y - !on_top, 0);
    const auto own = read(x, y), across = read(x - !on_top, y - on_top);
    const auto before = read(before_x, before_y), across_before = read(before_x - !on_top, before_y - on_top);
    const auto node = [&](bool is_across, bool is_before) {
        const i32 at = along - is_before;
        RunTile other = tile;
        other.number -= (is_across ? (on_top ? tile.memory.grid.across.value : 1) : 0) + (at < 0);
        return other.node(on_top ? tile.row_slot(is_across, at < 0 ? RUN_TILE_WIDTH - 1 : at) : tile.column_slot(is_across, at));
    };
    const bool continues = linked(own, before), continues_across = linked(across, across_before);
    // The top row's thread sees to the corner of four tiles.
    const bool has_corners = diagonal && !continues && !continues_across && (on_top ? x : along) > 0;
    const bool is_straight = linked(own, across) && !(along > 0 && continues && continues_across);
    const bool is_falling = has_corners && linked(own, across_before), is_rising = has_corners && linked(before, across);
    if (is_straight || is_falling || is_rising) {
        const bool is_own = is_straight || is_falling;
        tile.nodes().join(node(false, !is_own), node(true, is_falling));
        if (is_own && is_rising) tile.nodes().join(node(false, true), node(true, false));
    }
}
