// Keeps the weak pixels that reach a strong one. Twin of hysteresis.rs.
//
// Rows go in pairs, since the pixels of a run of columns that has one in either row are connected. Each weak run is a node
// of a union-find, in which node 0 stands for every strong one. A detector's block joins those of its tile in shared memory.
// Only the sets that reach the tile's edge go on to global memory, where every step is slow.
#pragma once

#include <base/union_find.cuh>
#include <declared/filter/canny.cuh>

// MARK_PIXELS columns of a pair of rows, with the first in the lowest bit.
struct alignas(16) Marks {
    // The candidates of each row.
    u64 rows[2];
    // Whole runs of columns.
    u64 strong, weak;
};
static_assert(sizeof(Marks) == MARK_BYTES);

constexpr u32 STRONG_NODE = 0;
constexpr int LAST_MARK = MARK_PIXELS - 1, TILE_PAIRS = MARK_ROWS / 2;

DEVICE u64 widened(u64 bits) { return bits << 1 | bits | bits >> 1; }
DEVICE u64 starts_of(u64 runs) { return runs & ~(runs << 1); }
DEVICE int first_bit(u64 bits) { return __ffsll(bits) - 1; }

// The runs that start at `starts`, or their parts from there on.
DEVICE u64 runs_from(u64 runs, u64 starts) { return (((runs + starts) ^ runs) & runs) | starts; }

// The runs that have a bit of `touched`.
DEVICE u64 runs_at(u64 runs, u64 touched) {
    return runs_from(runs, touched & runs) | __brevll(runs_from(__brevll(runs), __brevll(touched & runs)));
}

// A run's slot is half its first column, so no two share one.
DEVICE u32 slot_of(u64 runs, int column) { return (column + 1 - __clzll(~(runs << (63 - column)))) / 2; }

DEVICE u64 runs_in_slots(u64 runs, u32 slots) {
    u64 spaced = slots;
#pragma unroll
    for (int shift = 16; shift; shift /= 2) spaced = (spaced | spaced << shift) & ~0ull / ((1ull << shift) + 1);
    return runs_from(runs, starts_of(runs) & spaced * 3);
}

// Lane i gets bit i of every lane's word.
DEVICE u32 transposed(u32 bits) {
#pragma unroll
    for (int half = WARP / 2; half > 0; half /= 2) {
        const u32 low = ~0u / ((1u << half) + 1), kept = lane_id() & half ? ~low : low;
        const u32 other = __shfl_xor_sync(ALL_LANES, bits, half);
        bits = (bits & kept) | (__funnelshift_l(other, other, lane_id() & half ? -half : half) & ~kept);
    }
    return bits;
}

// The nodes of a whole image.
struct RunNodes : UnionFind {
    u32 slots;

    DEVICE u32 node(u32 word, u32 slot) const { return 1 + word * slots + slot; }
};

// A tile's marks, in shared memory.
template <int THREADS>
struct TileMarks {
    static constexpr int WARPS = THREADS / WARP, PAIRS = TILE_PAIRS + 1, TURNS = PAIRS / WARPS;
    static_assert(PAIRS % WARPS == 0 && 2 * PAIRS <= WARP);

    // The detector fills these for every row. The last pair is empty, so stands for those above and below the tile.
    alignas(16) u64 candidates[2 * PAIRS], strong[2 * PAIRS];

    // The whole block calls this once those are visible. `corner` is the first pair's word, and `height` rows are wanted.
    DEVICE void settle(Marks* words, const RunNodes& image, u32 corner, u32 words_across, int height) {
        const int pair = lane_id() % PAIRS;
        Marks own{};
        if (warp_id() == 0) own = spread(pair);
        if (__syncthreads_or(own.weak != 0)) {
            join_runs((height - 1) / 2, [&](u32 node, u32 root) {
                const auto in_image = [&](u32 node) { return image.node(corner + (node / WARP - 1) * words_across, node % WARP); };
                image.parents[in_image(node)] = in_image(root);
            });
            if (warp_id() == 0) own.strong |= runs_in_slots(own.weak, kept[pair]), own.weak = runs_in_slots(own.weak, open[pair]);
        }
        if (2 * int(threadIdx.x) < height) words[corner + pair * words_across] = own;
    }

  private:
    // For each pair, its weak runs, and the columns in which they touch a strong one.
    u64 weak[PAIRS], near_strong[PAIRS];
    // For each pair, the slots of roots whose sets reach the tile's edge, of runs that are kept, and of those that may yet be.
    u32 open_roots[PAIRS], kept[PAIRS], open[PAIRS];
    u32 parents[(1 + PAIRS) * WARP];

    static DEVICE u32 node_of(int pair, u32 slot) { return (1 + pair) * WARP + slot; }

    // The first steps of a flood, which often leave nothing weak. A lane has a pair.
    DEVICE Marks spread(int pair) {
        const u64 top = candidates[2 * pair], bottom = candidates[2 * pair + 1], runs = top | bottom;
        const auto touching = [&](u64 reached) {
            const u64 above = __shfl_sync(ALL_LANES, reached & bottom, pair - 1, PAIRS), below = __shfl_sync(ALL_LANES, reached & top, pair + 1, PAIRS);
            return (top & widened(above)) | (bottom & widened(below));
        };
        u64 reached = runs_at(runs, strong[2 * pair] | strong[2 * pair + 1]);
        reached = runs_at(runs, reached | touching(reached));
        const u64 near = touching(reached);
        if (lane_id() < PAIRS) weak[pair] = runs & ~reached, near_strong[pair] = near, open_roots[pair] = kept[pair] = open[pair] = 0;
        return {{top, bottom}, reached, runs & ~reached};
    }

    // A warp has a pair in each turn, and a lane a slot. `publish(node, root)` gets the runs that may yet be kept.
    DEVICE void join_runs(int last_pair, auto publish) {
        const UnionFind sets{parents};
        const int warp = warp_id();
        // Most pairs have nothing weak, and are passed over.
        const u32 weak_pairs = __ballot_sync(ALL_LANES, weak[lane_id() % PAIRS] != 0);
        const auto each_turn = [&](auto work) {
#pragma unroll
            for (int turn = 0; turn < TURNS; ++turn)
                if (weak_pairs >> warp & 1 << turn * WARPS) work(turn, turn * WARPS + warp);
        };

        // Most runs touch one above, which simply becomes their parent.
        u64 unjoined[TURNS];
        bool exists[TURNS], at_edge[TURNS];
        each_turn([&](int turn, int pair) {
            const int above = (pair + PAIRS - 1) % PAIRS;
            const u64 run = runs_from(weak[pair], starts_of(weak[pair]) & 3ull << 2 * lane_id());
            u64 touched = widened(run & candidates[2 * pair]) & candidates[2 * above + 1] & weak[above];
            u32 parent = node_of(pair, lane_id());
            if (run & near_strong[pair]) parent = STRONG_NODE;
            else if (touched) parent = take_first(touched, above);
            parents[node_of(pair, lane_id())] = parent, unjoined[turn] = touched;
            exists[turn] = run, at_edge[turn] = run & (pair == 0 || pair == last_pair ? ~0ull : 1ull << LAST_MARK | 1);
        });
        __syncthreads();
        if (warp == 0) flatten(weak_pairs);
        __syncthreads();
        each_turn([&](int turn, int pair) {
            while (unjoined[turn]) sets.join(node_of(pair, lane_id()), take_first(unjoined[turn], pair - 1));
        });
        __syncthreads();

        u32 roots[TURNS];
        each_turn([&](int turn, int pair) {
            const u32 root = roots[turn] = sets.root(node_of(pair, lane_id()));
            if (root != STRONG_NODE && at_edge[turn]) atomicOr(&open_roots[root / WARP - 1], 1u << root % WARP);
        });
        __syncthreads();
        each_turn([&](int turn, int pair) {
            const u32 root = roots[turn];
            const bool is_open = exists[turn] && root != STRONG_NODE && (open_roots[root / WARP - 1] >> root % WARP & 1);
            if (is_open) publish(node_of(pair, lane_id()), root);
            const u32 kept_slots = __ballot_sync(ALL_LANES, root == STRONG_NODE), open_slots = __ballot_sync(ALL_LANES, is_open);
            if (lane_id() == 0) kept[pair] = kept_slots, open[pair] = open_slots;
        });
        __syncthreads();
    }

    // Takes the first run out of `touched`, and returns its node.
    DEVICE u32 take_first(u64& touched, int pair) const {
        const int column = first_bit(touched);
        touched &= ~runs_from(weak[pair], 1ull << column);
        return node_of(pair, slot_of(weak[pair], column));
    }

    // Each parent is a root or in the pair above, so one sweep down makes them all roots.
    DEVICE void flatten(u32 weak_pairs) {
        u32 root = STRONG_NODE;
#pragma unroll
        for (int pair = 0; pair < TILE_PAIRS; ++pair) {
            if (!(weak_pairs >> pair & 1)) continue;
            u32& parent = parents[node_of(pair, lane_id())];
            const u32 parents_root = __shfl_sync(ALL_LANES, root, parent);
            parent = root = parent / WARP == u32(pair) ? parents_root : parent;
        }
    }
};

// A block has a tile. A thread joins a pixel of its top row or left column to the three across that edge.
struct JoinWeakRuns {
    static constexpr int TOP_THREADS = 2 * WARP;
    static constexpr u32 NO_NODE = ~0u;
    static_assert(MARK_PIXELS <= TOP_THREADS && TOP_THREADS + MARK_ROWS <= JOIN_THREADS);

    static DEVICE void run(const HysteresisParams& params) {
        const u32 across = params.words_across.value, tile_row = quotient(blockIdx.x, params.words_across);
        const bool on_top = threadIdx.x < TOP_THREADS;
        const u32 x = blockIdx.x - tile_row * across, y = tile_row * MARK_ROWS + (on_top ? 0 : threadIdx.x - TOP_THREADS);
        const int column = on_top ? threadIdx.x : 0;
        const RunNodes nodes{{reinterpret_cast<u32*>(global(params.parents))}, params.slots};
        const auto node_at = [&](u32 x, u32 y, int column) {
            if (column < 0) --x, column = LAST_MARK;
            if (column > LAST_MARK) ++x, column = 0;
            if (x >= across || y >= params.height) return NO_NODE;
            const u32 word = y / 2 * across + x;
            const Marks marks = reinterpret_cast<const Marks*>(global(params.marks))[word];
            if (!(((y % 2 ? marks.rows[1] : marks.rows[0]) & (marks.strong | marks.weak)) >> column & 1)) return NO_NODE;
            return marks.strong >> column & 1 ? STRONG_NODE : nodes.node(word, slot_of(marks.weak, column));
        };
        await_previous_kernel();
        if (column > LAST_MARK || y >= (tile_row + 1) * MARK_ROWS) return;

        u32 own = node_at(x, y, column), others[3];
#pragma unroll
        for (int i = 0; i < 3; ++i) others[i] = node_at(x, on_top ? y - 1 : y + i - 1, on_top ? column + i - 1 : -1);
        // A middle neighbour touches the other two, so it is joined to them without this thread.
        if (others[1] != NO_NODE) others[0] = others[1], others[2] = NO_NODE;
        if (others[0] == NO_NODE) others[0] = others[2], others[2] = NO_NODE;
        for (const u32 other : {others[0], others[2]})
            if (own != NO_NODE && other != NO_NODE) own = nodes.join(own, other);
    }
};

// A thread writes an aligned chunk of a row.
struct WriteKeptRuns {
    static DEVICE void run(const HysteresisParams& params) {
        const u32 chunk = blockIdx.x * KEEP_THREADS + threadIdx.x, y = quotient(chunk, params.chunks_across);
        const RunNodes nodes{{reinterpret_cast<u32*>(global(params.parents))}, params.slots};
        await_previous_kernel();
        if (y >= params.height) return;
        u8* const out = row_of(params.dst, y);
        const i64 x = i64(chunk - y * params.chunks_across.value) * KEEP_PIXELS - i64(u64(out) % KEEP_PIXELS);
        if (x >= params.dst.scalars) return;
        const u32 start = max(x, i64(0)), count = min(x + KEEP_PIXELS, i64(params.dst.scalars)) - start;

        // The chunk may reach into a second word.
        const u32 word = y / 2 * params.words_across.value + start / MARK_PIXELS, column = start % MARK_PIXELS, rest = MARK_PIXELS - column;
        const Marks* words = reinterpret_cast<const Marks*>(global(params.marks)) + word;
        const Marks first = words[0], second = count > rest ? words[1] : Marks{};
        const auto in_chunk = [&](u64 of_first, u64 of_second) { return u32(of_first >> column | of_second << rest) & ((1 << count) - 1); };
        const u32 candidates = y % 2 ? in_chunk(first.rows[1], second.rows[1]) : in_chunk(first.rows[0], second.rows[0]);
        const u32 weak = in_chunk(first.weak, second.weak);
        u32 kept = in_chunk(first.strong, second.strong);
        for (u32 left = weak & candidates; left;) {
            // Runs that meet between words are of one set.
            const u32 at = __ffs(left) - 1, run = runs_from(weak, 1 << at);
            const bool is_first = at < rest;
            const u32 slot = slot_of(is_first ? first.weak : second.weak, is_first ? column + at : at - rest);
            if (nodes.root(nodes.node(word + !is_first, slot)) == STRONG_NODE) kept |= run;
            left &= ~run;
        }
        kept &= candidates;

        const auto bytes = [&](int i) { return ((kept >> 4 * i & 15) * 0x00204081 & 0x01010101) * 255; };
        if (count == KEEP_PIXELS) *reinterpret_cast<uint4*>(out + start) = {bytes(0), bytes(1), bytes(2), bytes(3)};
        else
            for (u32 i = 0; i < count; ++i) out[start + i] = kept >> i & 1 ? 255 : 0;
    }
};
