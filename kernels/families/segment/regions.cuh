// Measures regions. Twin of regions/cpu.rs.
//
// A thread sums a column's run of one label in registers, and a block sums its runs in shared memory, so that a large
// region's row of the table gets few atomic operations. Until the last kernel, `first[0]` is a pixel's index.
#pragma once

#include <base/common.cuh>
#include <declared/segment/regions.cuh>

constexpr u32 NONE = ~0u;

DEVICE RegionInfo no_pixels() { return {0, 0, 0, {NONE, 0}, NONE, NONE, 0, 0}; }
DEVICE RegionInfo& row_in_table(const RegionParams& params, u32 label) { return *reinterpret_cast<RegionInfo*>(row_of(params.table, label)); }

DEVICE void add(RegionInfo& sum, const RegionInfo& part) {
    atomicAdd(&sum.area, part.area);
    if (part.outline) atomicAdd(&sum.outline, part.outline), atomicMin(sum.first, part.first[0]);
    atomicMin(&sum.left, part.left), atomicMin(&sum.top, part.top);
    atomicMax(&sum.right, part.right), atomicMax(&sum.bottom, part.bottom);
}

struct ClearRegions {
    static DEVICE void run(const RegionParams& params) {
        const u32 label = blockIdx.x * REGION_THREADS + threadIdx.x;
        await_previous_kernel();
        if (label < params.regions) row_in_table(params, label) = no_pixels();
    }
};

struct MeasureRegions {
    static DEVICE void run(const RegionParams& params) {
        // The first label to ask for a slot keeps it.
        __shared__ u32 owners[REGION_THREADS];
        __shared__ RegionInfo sums[REGION_THREADS];
        const u32 width = params.labels.scalars, tile_row = quotient(blockIdx.x, params.tiles_across);
        const u32 x = (blockIdx.x - tile_row * params.tiles_across.value) * WARP + lane_id();
        const u32 top = (tile_row * (REGION_THREADS / WARP) + warp_id()) * REGION_ROWS;
        owners[threadIdx.x] = NONE, sums[threadIdx.x] = no_pixels();
        __syncthreads();
        await_previous_kernel();

        if (x < width && top < params.height) {
            // The rows from the one above to the one below, and whether each is the same on both sides. The edge is repeated.
            u32 labels[REGION_ROWS + 2], even = 0;
#pragma unroll
            for (int i = 0; i < REGION_ROWS + 2; ++i) {
                const u32* row = reinterpret_cast<const u32*>(row_of(params.labels, min(max(top + i, 1u), params.height) - 1));
                labels[i] = row[x];
                even |= u32((row[max(x, 1u) - 1] == labels[i]) & (row[min(x + 1, width - 1)] == labels[i])) << i;
            }
            u32 changes = 0;
#pragma unroll
            for (int i = 0; i <= REGION_ROWS; ++i) changes |= u32(labels[i] != labels[i + 1]) << i;
            const u32 rows = min(params.height - top, u32(REGION_ROWS)), outline = changes | changes >> 1 | ~(even & even >> 1 & even >> 2);
            if (params.outlines.data)
                for (u32 i = 0; i < rows; ++i) row_of(params.outlines, top + i)[x] = outline >> i & 1 ? 0 : 255;

            for (u32 start = 0, end; start < rows; start = end) {
                end = start + __ffs((changes | 1 << rows) >> (start + 1));
                const u32 label = reinterpret_cast<const u32*>(row_of(params.labels, top + start))[x], own = outline & ((1 << end) - (1 << start));
                if (label >= params.regions) continue;
                const RegionInfo run{end - start, u32(__popc(own)), 0, {(top + __ffs(own) - 1) * width + x, 0}, x, top + start, x, top + end - 1};
                const u32 slot = label % REGION_THREADS, owner = atomicCAS(owners + slot, NONE, label);
                if (owner == NONE || owner == label) add(sums[slot], run);
                else add(row_in_table(params, label), run);
            }
        }
        __syncthreads();
        if (owners[threadIdx.x] != NONE) add(row_in_table(params, owners[threadIdx.x]), sums[threadIdx.x]);
    }
};

struct FinishRegions {
    static DEVICE void run(const RegionParams& params) {
        const u32 label = blockIdx.x * REGION_THREADS + threadIdx.x, width = params.labels.scalars;
        await_previous_kernel();
        if (label >= params.regions) return;
        RegionInfo& region = row_in_table(params, label);
        const u32 first = region.first[0];
        region.first[0] = region.outline ? first % width : 0, region.first[1] = region.outline ? first / width : 0;
        if (!region.area) region.left = region.top = 0;
    }
};
