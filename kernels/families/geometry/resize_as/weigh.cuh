// Fills a call's tables of taps. A block has MATRIX_SIDE outputs along one axis, and half a warp shares an output's taps.
#pragma once

#include "tables.cuh"
#include "windows.cuh"

struct WeighTaps {
    static constexpr int LANES = WEIGH_THREADS / MATRIX_SIDE;

    Taps taps;
    Window window;
    i32 output = threadIdx.x / LANES, lane = threadIdx.x % LANES;
    // The exact weight of this lane's first tap.
    f64 kept = 0;

    template <class T>
    DEVICE T of_lane(T value, int other) const {
        return __shfl_sync(0xffff << (threadIdx.x & LANES), value, other, LANES);
    }

    DEVICE f64 share(i32 k) const { return taps.share(window, k, k == lane ? kept : taps.exact(window, k)); }

    // The lanes work out the terms together, and add them in order.
    DEVICE void add_up() {
        if (taps.picks() || taps.covers_area()) return;
        for (i32 left = window.count; left > 0; left -= LANES) {
            const f64 term = lane < left ? taps.exact(window, window.count - left + lane) : 0;
            if (left == window.count) kept = term;
            for (i32 other = 0; other < min(left, LANES); ++other) window.total += of_lane(term, other);
        }
        if (!taps.how.follows_pillow && window.count == 2 && f32(taps.share(window, 1, of_lane(kept, 1))) == 0) window.count = 1;
    }

    DEVICE void write(FloatTaps& entry) const {
        await_previous_kernel();
        if (lane == 0) entry = {window.first, window.count};
        for (u32 k = lane; k < window.count; k += LANES) entry.set_weight(k, f32(share(k)));
    }

    // OpenCV's taps beyond the source add to its edge.
    DEVICE i32 opencv_weight() const {
        const f32 own = lane < window.count ? f32(taps.share(window, lane, kept)) : 0;
        OpenCvWeights weights;
        i32 sum = 0;
        for (i32 k = 0; k < window.count; ++k) {
            const i32 weight = weights.next(of_lane(own, k));
            if (window.tap(k, taps.axis) == window.tap(lane, taps.axis)) sum += weight;
        }
        return sum;
    }

    DEVICE void write(MatrixTaps& entry, bool is_first_pass) const {
        const ResampleAxis& axis = taps.axis;
        const bool pillow = taps.how.follows_pillow;
        const i32 first = window.tap(0, axis), weight = pillow ? pillow_weight(taps.share(window, lane, kept)) : opencv_weight();
        __shared__ int2 spans[MATRIX_SIDE];
        if (lane == 0) spans[output] = window.count ? int2{first, window.tap(window.count - 1, axis) + 1} : int2{highest<i32>, 0};
        __syncthreads();
        i32 start = highest<i32>, end = 0, used = 0;
        for (int i = 0; i < MATRIX_SIDE; ++i) start = min(start, spans[i].x), end = max(end, spans[i].y), used = spans[i].y ? i + 1 : used;
        start = min(start, end);

        const i32 run = is_first_pass ? FIRST_RUN : SECOND_RUN, digits = pillow ? PILLOW_DIGITS : OPENCV_DIGITS, width = i32(2 * taps.reach());
        const auto steps_for = [&](u32 columns) { return i32((columns + 4 * run - 1) / (4 * run)); };
        if (is_first_pass && used) {
            // Runs start with a chroma sample, and are aligned for wide loads unless that takes another step.
            const i32 even = start - (axis.origin + start) % 2, aligned = start - (axis.origin + start) % FIRST_RUN;
            start = steps_for(end - aligned) == steps_for(end - even) ? aligned : even;
        }
        const i32 shift = !is_first_pass && !pillow && axis.scale > width ? __ffs(width) - 1 : 0;
        const i32 steps = steps_for(shift ? used << shift : end - start);

        await_previous_kernel();
        if (threadIdx.x == 0) entry.start = start, entry.end = end, entry.steps = steps, entry.shift = shift;
        if (lane == 0) entry.firsts[output] = window.count ? first : start;
        // Steps may be taken in pairs.
        for (u64 i = threadIdx.x; i < u64(steps + steps % 2) * digits * 4 * run; i += WEIGH_THREADS) reinterpret_cast<uint4*>(&entry + 1)[i] = {};
        __syncthreads();
        for (u32 k = lane; k < window.count; k += LANES) {
            const i32 tap = window.tap(k, axis);
            if (k > 0 && tap == window.tap(k - 1, axis)) continue;
            entry.set_weight(run, digits, output, shift ? (output << shift) + tap - first : tap - start, k == lane ? weight : pillow_weight(share(k)));
        }
    }

    static DEVICE void run(const WeighParams& params) {
        const u32 across = (params.size[0] - 1) / MATRIX_SIDE + 1, blocks = across + (params.size[1] - 1) / MATRIX_SIDE + 1;
        const u32 table = blockIdx.x / blocks, axis = blockIdx.x % blocks >= across, tile = blockIdx.x % blocks - axis * across;
        const Resampling& how = params.resizes[table];
        WeighTaps job{{how.method, how.axes[axis]}};
        job.window = job.taps.window(tile * MATRIX_SIDE, job.output, params.size[axis]);
        job.add_up();
        if (params.as_matrices) job.write(*table_entry<MatrixTaps>(params.tables[axis], table, tile), axis == how.method.down_first);
        else job.write(*table_entry<FloatTaps>(params.tables[axis], table, tile * MATRIX_SIDE + job.output));
    }
};
