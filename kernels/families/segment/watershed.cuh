// Divides an image into basins. Twin of watershed/cpu.rs.
//
// A pixel is open while it has no arrow. Two open neighbours are equal, since neither has a lower neighbour, so after
// the first step across a plateau only bits are needed.
#pragma once

#include <base/union_find.cuh>
#include <declared/segment/watershed.cuh>

constexpr int TILE = WARP, TILE_TURNS = TILE * TILE / BASIN_THREADS, TILE_WARPS = BASIN_THREADS / WARP;
// An arrow numbers the 3 x 3 pixels around its own in rows, so one that points at itself is open.
constexpr int ARROWS = 9, OPEN = 4;
// In `ends`, this and a level mark a minimum. Any outlet's index is less.
constexpr u32 MINIMUM = 0xffff0000;

constexpr __device__ int arrow_x(int arrow) { return arrow % 3 - 1; }
constexpr __device__ int arrow_y(int arrow) { return arrow / 3 - 1; }

// A tile's row, with the first pixel in the lowest bit. `front` got its arrows in the latest step.
struct alignas(8) Front {
    u32 open, front;
};

// One tile's view of a call.
struct Basins {
    const WatershedParams& params;
    u32 column, left, top;

    DEVICE Basins(const WatershedParams& params, u32 tile) : params(params) {
        const u32 row = quotient(tile, params.tiles_across);
        column = tile - row * params.tiles_across.value, left = column * TILE, top = row * TILE;
    }

    static DEVICE u32 tile_of_warp() { return blockIdx.x * (BASIN_EDGE_THREADS / WARP) + warp_id(); }

    DEVICE bool has(u32 x, u32 y) const { return x < params.width && y < params.height; }
    DEVICE bool leads(int arrow) const { return arrow != OPEN && (params.diagonals || arrow % 2); }
    DEVICE u32 index(u32 x, u32 y) const { return y * params.width + x; }
    DEVICE u8& arrow(u32 x, u32 y) const { return global(params.arrows)[index(x, y)]; }
    DEVICE bool is_open(u32 x, u32 y) const { return has(x, y) && arrow(x, y) == OPEN; }
    DEVICE u32* parents() const { return reinterpret_cast<u32*>(global(params.parents)); }
    DEVICE u32* ends() const { return reinterpret_cast<u32*>(global(params.ends)); }
    DEVICE u32* firsts() const { return reinterpret_cast<u32*>(global(params.firsts)); }
    DEVICE u32& label(u32 x, u32 y) const { return reinterpret_cast<u32*>(row_of(params.labels, y))[x]; }
    // A column of tiles is in one piece, since a warp's lanes have its rows.
    DEVICE Front& front(u8* fronts, u32 column, u32 y) const { return reinterpret_cast<Front*>(global(fronts))[u64(column) * params.height + y]; }
};

// Gives arrows to the pixels that have a lower neighbour, and to their neighbours on a plateau.
template <class T>
struct FindSlopes {
    static constexpr int SIDE = TILE + 4;
    static constexpr u32 OUTSIDE = 0x10000;

    static DEVICE void run(const WatershedParams& params) {
        // `ways_down` has the level of a pixel that has a lower neighbour, and above it that neighbour's arrow.
        __shared__ u32 levels[SIDE * SIDE], ways_down[SIDE * SIDE];
        const Basins tile(params, blockIdx.x);
        await_previous_kernel();
#pragma unroll
        for (int turn = 0; turn * BASIN_THREADS < SIDE * SIDE; ++turn) {
            const u32 at = turn * BASIN_THREADS + threadIdx.x, x = tile.left + at % SIDE - 2, y = tile.top + at / SIDE - 2;
            if (at < SIDE * SIDE) levels[at] = tile.has(x, y) ? reinterpret_cast<const T*>(row_of(params.src, y))[x] : OUTSIDE;
        }
        __syncthreads();
        // The outermost columns get values too, which nothing reads.
        for (int at = SIDE + 1 + threadIdx.x; at < SIDE * (SIDE - 1) - 1; at += BASIN_THREADS) {
            u32 lowest = ~0u;
#pragma unroll
            for (int arrow = 0; arrow < ARROWS; ++arrow)
                if (tile.leads(arrow)) lowest = min(lowest, levels[at + arrow_y(arrow) * SIDE + arrow_x(arrow)] * 16 + arrow);
            ways_down[at] = lowest / 16 < levels[at] ? levels[at] | lowest << 28 : OUTSIDE | OPEN << 28;
        }
        __syncthreads();
#pragma unroll
        for (int turn = 0; turn < TILE_TURNS; ++turn) {
            const int row = turn * TILE_WARPS + warp_id(), at = (row + 2) * SIDE + lane_id() + 2;
            const u32 x = tile.left + lane_id(), y = tile.top + row, level = levels[at];
            int own = ways_down[at] >> 28;
            const bool is_flat = tile.has(x, y) && own == OPEN;
            if (is_flat) {
#pragma unroll
                for (int arrow = ARROWS - 1; arrow >= 0; --arrow)
                    if (tile.leads(arrow) && ways_down[at + arrow_y(arrow) * SIDE + arrow_x(arrow)] << 4 == level << 4) own = arrow;
            }
            const u32 flat = __ballot_sync(ALL_LANES, is_flat), open = __ballot_sync(ALL_LANES, is_flat && own == OPEN);
            if (tile.has(x, y)) tile.arrow(x, y) = own;
            if (lane_id() == 0 && y < params.height) tile.front(params.fronts, tile.column, y) = {open, flat & ~open};
        }
    }
};

// A warp takes further steps on a tile and all that is within SPREAD_STEPS of it. A lane has two rows of that.
struct SpreadOverPlateaus {
    static_assert(TILE + 2 * SPREAD_STEPS == 2 * WARP);

    static DEVICE void run(const WatershedParams& params) {
        const Basins tile(params, Basins::tile_of_warp());
        const u32 first_row = tile.top - SPREAD_STEPS + 2 * lane_id();
        await_previous_kernel();
        if (Basins::tile_of_warp() >= params.tiles) return;
        u64 open[2], front[2];
#pragma unroll
        for (int i = 0; i < 2; ++i) {
            const auto word = [&](u32 column) {
                return column < params.tiles_across.value && first_row + i < params.height ? tile.front(params.fronts, column, first_row + i) : Front{};
            };
            const auto joined = [](u64 left, u64 own, u64 right) { return left >> SPREAD_STEPS | own << SPREAD_STEPS | right << (SPREAD_STEPS + TILE); };
            const Front left = word(tile.column - 1), own = word(tile.column), right = word(tile.column + 1);
            open[i] = joined(left.open, own.open, right.open), front[i] = joined(left.front, own.front, right.front);
        }
        const auto in_tile = [](u64 bits) { return u32(bits >> SPREAD_STEPS); };
        const u32 was_open[2] = {in_tile(open[0]), in_tile(open[1])};

        // Each bit of the new arrows.
        u32 arrow_bits[2][4] = {};
        for (u32 step = 0; step < params.steps && __any_sync(ALL_LANES, (front[0] | front[1]) != 0); ++step) {
            // The outermost lanes get their own rows, but that cannot reach the tile in time.
            const u64 rows[4] = {__shfl_up_sync(ALL_LANES, front[1], 1), front[0], front[1], __shfl_down_sync(ALL_LANES, front[0], 1)};
#pragma unroll
            for (int i = 0; i < 2; ++i) {
                const u64 before = open[i];
#pragma unroll
                for (int arrow = 0; arrow < ARROWS; ++arrow) {
                    if (!tile.leads(arrow)) continue;
                    const u64 row = rows[i + 1 + arrow_y(arrow)];
                    const u64 reached = open[i] & (arrow_x(arrow) < 0 ? row << 1 : row >> arrow_x(arrow));
                    open[i] ^= reached;
#pragma unroll
                    for (int bit = 0; bit < 4; ++bit)
                        if (arrow >> bit & 1) arrow_bits[i][bit] |= in_tile(reached);
                }
                front[i] = before ^ open[i];
            }
        }

#pragma unroll
        for (int i = 0; i < 2; ++i) {
            const bool is_own = first_row + i - tile.top < TILE && first_row + i < params.height;
            if (is_own) tile.front(params.next_fronts, tile.column, first_row + i) = {in_tile(open[i]), in_tile(front[i])};
            const u32 reached = was_open[i] ^ in_tile(open[i]);
            for (u32 lanes = __ballot_sync(ALL_LANES, is_own && reached); lanes; lanes &= lanes - 1) {
                const int lane = __ffs(lanes) - 1;
                const auto own_bit = [&](u32 bits) { return __shfl_sync(ALL_LANES, bits, lane) >> lane_id() & 1; };
                const u32 arrow = own_bit(arrow_bits[i][0]) | own_bit(arrow_bits[i][1]) << 1 | own_bit(arrow_bits[i][2]) << 2 | own_bit(arrow_bits[i][3]) << 3;
                if (own_bit(reached)) tile.arrow(tile.left + lane_id(), tile.top - SPREAD_STEPS + 2 * lane + i) = arrow;
            }
        }
    }
};

// Joins a tile's open pixels, and follows each path to an open root or to its first pixel in another tile.
template <class T>
struct LinkBasinTiles {
    static DEVICE void run(const WatershedParams& params) {
        __shared__ u32 parents[TILE * TILE], open_rows[TILE];
        __shared__ u8 arrows[TILE * TILE];
        const Basins tile(params, blockIdx.x);
        const int lane = lane_id();
        const u32 x = tile.left + lane;
        const auto each_turn = [&](auto work) {
#pragma unroll
            for (int turn = 0; turn < TILE_TURNS; ++turn) work(turn, turn * TILE_WARPS + warp_id(), turn * BASIN_THREADS + threadIdx.x);
        };
        await_previous_kernel();
        each_turn([&](int, int row, u32 at) { arrows[at] = tile.has(x, tile.top + row) ? tile.arrow(x, tile.top + row) : OPEN; });
        each_turn([&](int, int row, u32 at) {
            const int arrow = arrows[at];
            const u32 open = __ballot_sync(ALL_LANES, arrow == OPEN && tile.has(x, tile.top + row));
            const u32 to_x = lane + arrow_x(arrow), to_y = row + arrow_y(arrow);
            if (open >> lane & 1) parents[at] = at + 1 - __clz(~(open << (TILE - 1 - lane)));
            else parents[at] = to_x < TILE && to_y < TILE ? to_y * TILE + to_x : at;
            if (lane == 0) open_rows[row] = open;
        });
        __syncthreads();
        each_turn([&](int, int row, u32 at) {
            const u32 open = open_rows[row], above = row ? open_rows[row - 1] : 0, corners = params.diagonals ? open & ~above : 0;
            // One pixel joins each pair of runs that touch.
            const auto join_if = [&](u32 lanes, int shift) {
                if (lanes >> lane & 1) OrderedUnionFind{parents}.join(at, at - TILE + shift);
            };
            join_if(open & above & ~((open & above) << 1), 0);
            join_if(corners & above << 1 & ~(open << 1), -1);
            join_if(corners & above >> 1 & ~(open >> 1), 1);
        });
        __syncthreads();

        u32 roots[TILE_TURNS];
        each_turn([&](int turn, int, u32 at) { roots[turn] = parents[at]; });
        for (;;) {
            bool moved = false;
            each_turn([&](int turn, int, u32) {
                const u32 further = parents[parents[roots[turn]]];
                moved |= further != roots[turn], roots[turn] = further;
            });
            if (!__syncthreads_or(moved)) break;
            each_turn([&](int turn, int, u32 at) { parents[at] = roots[turn]; });
            __syncthreads();
        }
        each_turn([&](int turn, int row, u32 at) {
            const u32 y = tile.top + row, root = roots[turn];
            if (!tile.has(x, y)) return;
            const int arrow = arrows[root];
            tile.parents()[tile.index(x, y)] = tile.index(tile.left + root % TILE + arrow_x(arrow), tile.top + root / TILE + arrow_y(arrow));
            if (root != at || arrow != OPEN) return;
            tile.ends()[tile.index(x, y)] = MINIMUM + reinterpret_cast<const T*>(row_of(params.src, y))[x];
            if (params.labels.data) tile.firsts()[tile.index(x, y)] = tile.index(x, y);
        });
    }
};

// A warp joins the open pixels of a tile's top row, or of its left column, to those across that edge.
struct JoinPlateaus {
    static DEVICE void run(const WatershedParams& params) {
        const Basins tile(params, blockIdx.x);
        const int along_x = warp_id() == 0, along_y = !along_x;
        const u32 x = tile.left + along_x * lane_id(), y = tile.top + along_y * lane_id(), across_x = x - along_y, across_y = y - along_x;
        await_previous_kernel();
        const bool is_open = tile.is_open(x, y), faces_open = tile.is_open(across_x, across_y);
        const u32 pairs = __ballot_sync(ALL_LANES, is_open && faces_open);
        const auto join = [&](int shift) {
            const u32 other_x = across_x + shift * along_x, other_y = across_y + shift * along_y;
            if (tile.is_open(other_x, other_y)) OrderedUnionFind{tile.parents()}.join(tile.index(x, y), tile.index(other_x, other_y));
        };
        if ((pairs & ~(pairs << 1)) >> lane_id() & 1) join(0);
        if (is_open && !faces_open && params.diagonals) join(-1), join(1);
    }
};

// Offers each pixel of the last front as an outlet to the open sets beside it. A warp has a tile.
struct FindOutlets {
    static DEVICE void run(const WatershedParams& params) {
        const Basins tile(params, Basins::tile_of_warp());
        await_previous_kernel();
        if (Basins::tile_of_warp() >= params.tiles) return;
        const u32 y = tile.top + lane_id();
        u32 known = MINIMUM;
        for (u32 front = y < params.height ? tile.front(params.fronts, tile.column, y).front : 0; front; front &= front - 1) {
            const u32 x = tile.left + __ffs(front) - 1;
            for (int arrow = 0; arrow < ARROWS; ++arrow) {
                if (!tile.leads(arrow) || !tile.is_open(x + arrow_x(arrow), y + arrow_y(arrow))) continue;
                // A set that has had an earlier pixel of this row needs no later one.
                const u32 parent = tile.parents()[tile.index(x + arrow_x(arrow), y + arrow_y(arrow))];
                if (parent == known) continue;
                known = parent;
                atomicMin(tile.ends() + OrderedUnionFind{tile.parents()}.root(parent), tile.index(x, y));
            }
        }
    }
};

// Paths pass from tile to tile only at their edges, and a thread takes one such pixel to its minimum. It shortens the path
// for the others as it goes, which any of them may see or miss.
struct ShortenPaths {
    static_assert(BASIN_EDGE_THREADS == 4 * TILE);

    static DEVICE void run(const WatershedParams& params) {
        const Basins tile(params, blockIdx.x);
        const int side = warp_id(), far = side % 2 * (TILE - 1);
        const u32 x = tile.left + (side < 2 ? lane_id() : far), y = tile.top + (side < 2 ? far : lane_id());
        volatile u32* const parents = tile.parents();
        await_previous_kernel();
        if (!tile.has(x, y)) return;
        const auto below = [&](u32 pixel) {
            const u32 parent = parents[pixel], next = parent != pixel ? parent : tile.ends()[pixel];
            return next < MINIMUM ? next : pixel;
        };
        const u32 own = tile.index(x, y), first = below(own);
        u32 pixel = first;
        for (u32 behind = own, next; (next = below(pixel)) != pixel; behind = pixel, pixel = next) parents[behind] = next;
        if (pixel == first) return;
        parents[own] = pixel;
        parents[first] = pixel;
    }
};

// A warp writes neighbouring rows of a tile, so that each has the labels of the one above.
template <class T>
struct PaintBasins {
    static DEVICE T shade(WatershedBoundaries kind, T level, bool on_boundary) {
        constexpr T WHITE = T(~0u);
        if (!on_boundary) return kind == WatershedBoundaries::Only ? WHITE : level;
        return kind == WatershedBoundaries::White || (kind == WatershedBoundaries::Contrast && level <= WHITE / 2) ? WHITE : 0;
    }

    static DEVICE void run(const WatershedParams& params) {
        const Basins tile(params, blockIdx.x);
        const bool draws = params.boundaries != WatershedBoundaries::None;
        const u32 x = tile.left + lane_id(), top = tile.top + warp_id() * TILE_TURNS;
        await_previous_kernel();
        if (top >= params.height) return;
        const auto start = [&](u32 x, u32 y) { return tile.index(min(x, params.width - 1), min(y, params.height - 1)); };

        // The paths are followed together: the warp's rows, the row above, and in the first lanes the column to the left.
        constexpr int ABOVE = TILE_TURNS, LEFT = TILE_TURNS + 1;
        u32 labels[TILE_TURNS + 2], levels[TILE_TURNS + 2];
#pragma unroll
        for (int i = 0; i < TILE_TURNS; ++i) labels[i] = start(x, top + i);
        labels[ABOVE] = start(x, max(top, 1u) - 1), labels[LEFT] = start(max(tile.left, 1u) - 1, top + lane_id() % TILE_TURNS);
        for (bool moved = true; moved;) {
            moved = false;
#pragma unroll
            for (int i = 0; i < TILE_TURNS + 2; ++i) {
                const u32 parent = i < TILE_TURNS || draws ? tile.parents()[labels[i]] : labels[i];
                moved |= parent != labels[i], labels[i] = parent;
            }
            if (moved) continue;
#pragma unroll
            for (int i = 0; i < TILE_TURNS + 2; ++i) {
                const u32 end = i < TILE_TURNS || draws ? tile.ends()[labels[i]] : MINIMUM;
                levels[i] = end - MINIMUM;
                if (end < MINIMUM) moved = true, labels[i] = end;
            }
        }
#pragma unroll
        for (int i = 0; i < TILE_TURNS; ++i) {
            const u32 beside = __shfl_up_sync(ALL_LANES, labels[i], 1), outside = __shfl_sync(ALL_LANES, labels[LEFT], i);
            const bool on_boundary = draws && (labels[i] != (lane_id() ? beside : outside) || labels[i] != labels[i ? i - 1 : ABOVE]);
            if (!tile.has(x, top + i)) continue;
            reinterpret_cast<T*>(row_of(params.dst, top + i))[x] = shade(params.boundaries, levels[i], on_boundary);
            if (!params.labels.data) continue;
            tile.label(x, top + i) = labels[i];
            const bool may_be_first = tile.index(x, top + i) < labels[i] && (!lane_id() || labels[i] != beside) && (!i || labels[i] != labels[max(i - 1, 0)]);
            if (may_be_first) atomicMin(tile.firsts() + labels[i], tile.index(x, top + i));
        }
    }
};

// Turns each label from its minimum's first pixel into its basin's.
struct NameBasins {
    static DEVICE void run(const WatershedParams& params) {
        const Basins tile(params, blockIdx.x);
        const u32 x = tile.left + lane_id(), top = tile.top + warp_id() * TILE_TURNS;
        u32 labels[TILE_TURNS];
        await_previous_kernel();
#pragma unroll
        for (int i = 0; i < TILE_TURNS; ++i) labels[i] = tile.has(x, top + i) ? tile.firsts()[tile.label(x, top + i)] : 0;
#pragma unroll
        for (int i = 0; i < TILE_TURNS; ++i)
            if (tile.has(x, top + i)) tile.label(x, top + i) = labels[i];
    }
};
