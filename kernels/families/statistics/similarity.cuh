// Structural similarity at one or several scales. Twin of similarity/.
#pragma once

#include <base/border.cuh>
#include <base/compensated.cuh>
#include <declared/statistics/similarity.cuh>
#include <loops/reduce/totals.cuh>
#include <loops/reduce/walk.cuh>

#include "pairs.cuh"
#include "terms.cuh"

// One scale of one pair. Each scale has its blocks' sums in scratch memory, and then its two images if it shrinks.
struct SsimScale {
    DevicePlane planes[2];
    i32 width, height, channels;
    Sums<f64, 3>* sums = nullptr;
    u8* rest;

    // The caller's own images, which come before the first scale.
    DEVICE SsimScale(const SsimBatch& batch, const ImagePair& pair)
        : planes{pair.planes[0], pair.planes[1]}, width(pair.width), height(pair.height), channels(batch.pairs.channels), rest(pair.scratch) {}

    static DEVICE u64 aligned(u64 bytes) { return (bytes + SCRATCH_ALIGNMENT - 1) / SCRATCH_ALIGNMENT * SCRATCH_ALIGNMENT; }
    DEVICE u32 tiles_across(i32 lost) const { return (u32(width - lost) + SSIM_TILE_WIDTH - 1) / SSIM_TILE_WIDTH; }
    DEVICE u32 tiles_down(i32 lost) const { return (u32(height - lost) + SSIM_TILE_HEIGHT - 1) / SSIM_TILE_HEIGHT; }
    DEVICE u32 blocks(i32 lost) const { return min(u64(tiles_across(lost)) * tiles_down(lost), u64(SSIM_MOST_BLOCKS)); }

    // From the scale before `level` to that one.
    DEVICE void advance(const SsimBatch& batch, int level) {
        const bool shrinks = level || batch.first_factor > 1;
        const auto shrunk = [&](u32 side) { return (level ? side / 2 : side / batch.first_factor) + side % 2; };
        if (shrinks) width = shrunk(width), height = shrunk(height);
        sums = reinterpret_cast<Sums<f64, 3>*>(rest);
        rest += aligned(blocks(0) * channels * u32(sizeof *sums));
        if (!shrinks) return;
        const u32 scalars = width * channels, step = aligned(scalars * u32(sizeof(f32)));
#pragma unroll
        for (DevicePlane& plane : planes) plane = {rest, i32(step), scalars}, rest += u64(step) * u32(height);
    }

    // Through the scales before `end`.
    DEVICE void advance_to(const SsimBatch& batch, int end) {
#pragma unroll 1
        for (int level = 0; level < end; ++level) advance(batch, level);
    }

    // Whether the scales so far have their pixels and their scratch memory. A later one has them only if these do.
    DEVICE bool exists(const SsimBatch& batch, const ImagePair& pair) const {
        return min(pair.width, pair.height) >= batch.shortest_side && u64(rest - pair.scratch) <= pair.room;
    }
};

// A block makes a run of one row of one image. It sums columns into shared memory, and filters those.
template <class T>
struct SsimShrink {
    static DEVICE void run(const SsimShrinkParams& params) {
        constexpr int N = WALK_CHUNK_BYTES / sizeof(T), BATCH = 8;
        // A gap after every warp's width spreads both strided passes over the banks.
        __shared__ f32 columns[SSIM_SPAN + SSIM_SPAN / WARP];
        const auto column = [&](u32 i) -> f32& { return columns[i + i / WARP]; };
        const auto tap = [&](i32 k) { return params.is_box ? 1 : params.lowpass[k]; };
        const u32 image = blockIdx.x % 2, line = quotient(blockIdx.x / 2, params.blocks_across);
        const u32 index = quotient(line, params.rows), y = line - index * params.rows.value;
        const i32 first = (blockIdx.x / 2 - line * params.blocks_across.value) * params.run;
        await_previous_kernel();
        const ImagePair pair(params.batch.pairs, index);
        SsimScale src(params.batch, pair);
        src.advance_to(params.batch, params.level);
        SsimScale dst = src;
        dst.advance(params.batch, params.level);
        if (!dst.exists(params.batch, pair) || y >= dst.height || first >= dst.width) return;
        const DevicePlane from = image ? src.planes[1] : src.planes[0], to = image ? dst.planes[1] : dst.planes[0];
        const i32 count = min(params.run, dst.width - first), reach = params.taps / 2;
        // The last window's reflection may start one pixel before it.
        const u32 begin = max(first * params.factor - reach - 1, 0) * src.channels / N * N;
        const u32 end = min(u32((first + count - 1) * params.factor - reach + params.taps), u32(src.width)) * src.channels;

        for (u32 x = begin + threadIdx.x * N; x < end; x += SSIM_THREADS * N) {
            f32 sums[N] = {};
            for (i32 k = 0; k < params.taps; k += BATCH) {
                Chunk<T, N> rows[BATCH] = {};
#pragma unroll
                for (int r = 0; r < BATCH; ++r) {
                    if (k + r >= params.taps) break;
                    const u8* row = row_of(from, mirror(y * params.factor - reach + k + r, src.height));
                    rows[r] = Chunk<T, N>::load(row, from.scalars, x);
                }
#pragma unroll
                for (int r = 0; r < BATCH; ++r) {
                    if (k + r >= params.taps) break;
                    const f32 weight = tap(k + r);
#pragma unroll
                    for (int i = 0; i < N; ++i) sums[i] = fmaf(weight, as_f32(rows[r][i]), sums[i]);
                }
            }
#pragma unroll
            for (int i = 0; i < N; ++i) column(x - begin + i) = sums[i];
        }
        __syncthreads();

        f32* out = reinterpret_cast<f32*>(row_of(to, y)) + first * src.channels;
        for (i32 i = threadIdx.x; i < count * src.channels; i += SSIM_THREADS) {
            const i32 left = (first + i / src.channels) * params.factor - reach, offset = i % src.channels - begin;
            f32 sum = 0;
#pragma unroll 4
            for (i32 k = 0; k < params.taps; ++k) sum = fmaf(tap(k), column(mirror(left + k, src.width) * src.channels + offset), sum);
            out[i] = sum / params.divisor;
        }
    }

    // No window reaches further outside than the image is large, so the taps' loop is spared `border_index`'s call.
    static DEVICE i32 mirror(i32 i, i32 size) { return i < 0 ? -1 - i : i < size ? i : size - 1 - (i - size); }
};

// Weighted means of a, b, a², b² and ab, which are distances from two pivots.
struct WindowMoments {
    f32 a, b, aa, bb, ab;

    // With variances and the covariance in place of the last three.
    DEVICE WindowMoments centred() const { return {a, b, aa - a * a, bb - b * b, ab - a * b}; }
};

// The pivots are a pixel of the tile, which keeps more of a variance's digits than zero would.
struct TileMoments {
    WindowMoments moments;

    static DEVICE TileMoments of_pixel(f32 a, f32 b, const f32 (&pivots)[2]) {
        a -= pivots[0], b -= pivots[1];
        return {{a, b, a * a, b * b, a * b}};
    }

    template <bool OF_PIXELS>
    static DEVICE TileMoments filtered(const f32 (&window)[SSIM_TAPS], const TileMoments* inputs) {
        WindowMoments sums = {};
#pragma unroll
        for (int k = 0; k < SSIM_TAPS; ++k) {
            const WindowMoments& in = inputs[k].moments;
            const f32 w = window[k];
            sums = {fmaf(w, in.a, sums.a), fmaf(w, in.b, sums.b), fmaf(w, in.aa, sums.aa), fmaf(w, in.bb, sums.bb), fmaf(w, in.ab, sums.ab)};
        }
        return {sums};
    }

    // The means, the variances and the covariance.
    DEVICE WindowMoments statistics(const f32 (&pivots)[2]) const {
        const WindowMoments own = moments.centred();
        return {own.a + pivots[0], own.b + pivots[1], own.aa, own.bb, own.ab};
    }
};

// The pivots are the window's own middle, and the moments are centred. So a flat window's variance is exactly 0, and a
// nearly flat one's has all its digits.
struct OwnMoments {
    WindowMoments moments;
    f32 pivots[2];

    static DEVICE OwnMoments of_pixel(f32 a, f32 b, const f32 (&)[2]) { return {{}, {a, b}}; }

    template <bool OF_PIXELS>
    static DEVICE OwnMoments filtered(const f32 (&window)[SSIM_TAPS], const OwnMoments* inputs) {
        const OwnMoments& middle = inputs[SSIM_TAPS / 2];
        WindowMoments sums = {};
#pragma unroll
        for (int k = 0; k < SSIM_TAPS; ++k) {
            if (OF_PIXELS && k == SSIM_TAPS / 2) continue;
            const WindowMoments& in = inputs[k].moments;
            f32 a = inputs[k].pivots[0] - middle.pivots[0], b = inputs[k].pivots[1] - middle.pivots[1];
            if constexpr (!OF_PIXELS) a += in.a, b += in.b;
            const auto product = [](f32 x, f32 y, f32 within) { return OF_PIXELS ? x * y : fmaf(x, y, within); };
            const f32 w = window[k], aa = product(a, a, in.aa), bb = product(b, b, in.bb), ab = product(a, b, in.ab);
            sums = {fmaf(w, a, sums.a), fmaf(w, b, sums.b), fmaf(w, aa, sums.aa), fmaf(w, bb, sums.bb), fmaf(w, ab, sums.ab)};
        }
        return {sums.centred(), {middle.pivots[0], middle.pivots[1]}};
    }

    DEVICE WindowMoments statistics(const f32 (&)[2]) const { return {moments.a + pivots[0], moments.b + pivots[1], moments.aa, moments.bb, moments.ab}; }
};

// A block takes tiles of one channel. It filters columns into shared memory, and then rows.
template <class T, int METHOD>
struct SsimScore {
    // With no constants to steady it, MS-SSIM* must tell a flat window from a nearly flat one.
    using Moments = std::conditional_t<METHOD == SSIM_STAR, OwnMoments, TileMoments>;
    static constexpr int RUN = 4, INPUTS = RUN + SSIM_TAPS - 1, COLUMNS = SSIM_TILE_WIDTH + SSIM_TAPS - 1;
    static constexpr int SCORES = METHOD == SSIM_STAR ? 3 : 1;
    // MS-SSIM* scores only the windows that are inside the image.
    static constexpr int OUTSIDE = METHOD == SSIM_STAR ? 0 : SSIM_TAPS / 2, LOST = SSIM_TAPS - 1 - 2 * OUTSIDE;
    static_assert(COLUMNS * SSIM_TILE_HEIGHT == RUN * SSIM_THREADS);

    using Scores = Sums<f32, SCORES>;

    static DEVICE void run(const SsimScoreParams& params) {
        constexpr int WARPS = SSIM_THREADS / WARP;
        // An odd number of words apart, both ways, so that neither pass meets a bank twice.
        __shared__ Moments columns[SSIM_TILE_HEIGHT][COLUMNS + 3];
        __shared__ Scores warp_sums[WARPS];
        await_previous_kernel();
        const u32 index = quotient(blockIdx.x, params.blocks), block = blockIdx.x - index * params.blocks.value;
        const ImagePair pair(params.batch.pairs, index);
        SsimScale images(params.batch, pair);
        images.advance_to(params.batch, params.level + 1);
        const u32 channel = block % images.channels, first_tile = block / images.channels, blocks = images.blocks(LOST);
        if (!images.exists(params.batch, pair) || first_tile >= blocks) return;
        const u32 across = images.tiles_across(LOST), tiles_down = images.tiles_down(LOST);
        const auto pixel = [&](int image, i32 x, i32 y) {
            const T* row = reinterpret_cast<const T*>(row_of(images.planes[image], border_index(y, images.height, Border::Replicate)));
            return as_f32(row[border_index(x, images.width, Border::Replicate) * images.channels + channel]);
        };
        Compensated running[SCORES];

        for (u32 tile = first_tile, down = 0;; tile += blocks) {
            down += tile / across, tile %= across;
            if (down >= tiles_down) break;
            const i32 left = tile * SSIM_TILE_WIDTH, top = down * SSIM_TILE_HEIGHT;
            const f32 pivots[2] = {pixel(0, left, top), pixel(1, left, top)};
            const int column = threadIdx.x % COLUMNS, first_row = threadIdx.x / COLUMNS * RUN;
            Moments inputs[INPUTS];
#pragma unroll
            for (int k = 0; k < INPUTS; ++k) {
                const i32 x = left + column - OUTSIDE, y = top + first_row + k - OUTSIDE;
                inputs[k] = Moments::of_pixel(pixel(0, x, y), pixel(1, x, y), pivots);
            }
#pragma unroll
            for (int i = 0; i < RUN; ++i) columns[first_row + i][column] = Moments::template filtered<true>(params.window, inputs + i);
            __syncthreads();

            const int row = threadIdx.x % SSIM_TILE_HEIGHT, first = threadIdx.x / SSIM_TILE_HEIGHT * RUN;
            const int count = min(SSIM_TILE_WIDTH, images.width - LOST - left) - first;
            if (count > 0 && top + row < images.height - LOST) {
                WindowMoments windows[RUN];
#pragma unroll
                for (int i = 0; i < RUN; ++i) windows[i] = Moments::template filtered<false>(params.window, &columns[row][first + i]).statistics(pivots);
                Scores scores = {};
#pragma unroll
                for (int i = 0; i < RUN; ++i)
                    if (i < count) scores.merge(score(params, windows[i]));
#pragma unroll
                for (int i = 0; i < SCORES; ++i) running[i] = (running[i] + Compensated{scores.fields[i]}).normalised();
            }
            __syncthreads();
        }

        Scores sums;
#pragma unroll
        for (int i = 0; i < SCORES; ++i) sums.fields[i] = running[i].high;
        sums = merge_warp(sums);
        if (lane_id() == 0) warp_sums[threadIdx.x / WARP] = sums;
        __syncthreads();
        if (threadIdx.x) return;
        for (int warp = 1; warp < WARPS; ++warp) sums.merge(warp_sums[warp]);
        Sums<f64, 3> total = {};
#pragma unroll
        for (int i = 0; i < SCORES; ++i) total.fields[i] = sums.fields[i];
        global(images.sums)[block] = total;
    }

    static DEVICE Scores score(const SsimScoreParams& params, const WindowMoments& window) {
        const auto [a, b, variance_a, variance_b, covariance] = window;
        if constexpr (METHOD == SSIM_STAR) {
            constexpr f32 FLAT = 1e-9f;
            const bool flat_a = variance_a < FLAT, flat_b = variance_b < FLAT;
            const f32 luminance = !params.is_last || a * a + b * b < FLAT ? 1 : 2 * a * b / (a * a + b * b);
            if (flat_a || flat_b) return {{f32(flat_a && flat_b), f32(flat_a && flat_b), luminance}};
            const f32 spread = sqrtf(variance_a * variance_b);
            return {{2 * spread / (variance_a + variance_b), covariance / spread, luminance}};
        } else {
            constexpr f32 C1 = 6.5025f, C2 = 58.5225f;
            f32 similarity = (2 * covariance + C2) / (variance_a + variance_b + C2);
            if (params.is_last) similarity *= (2 * a * b + C1) / (a * a + b * b + C1);
            return {{METHOD == SSIM_WANG ? copysignf(__powf(fabsf(similarity), params.weight), similarity) : similarity}};
        }
    }
};

// A block takes a pair, and a warp a channel.
struct SsimReport {
    static DEVICE void run(const SsimReportParams& params) {
        const SsimBatch& batch = params.batch;
        const u32 channel = threadIdx.x / WARP;
        await_previous_kernel();
        if (channel >= batch.pairs.results) return;
        const ImagePair pair(batch.pairs, blockIdx.x);
        SsimScale scale(batch, pair);
        f64 product = 1;
        for (int level = 0; level < batch.levels; ++level) {
            scale.advance(batch, level);
            if (!scale.exists(batch, pair)) break;
            const u32 blocks = scale.blocks(batch.lost);
            Sums<f64, 3> sums = {};
#pragma unroll 8
            for (u32 block = lane_id(); block < blocks; block += WARP) sums.merge(global(scale.sums)[block * scale.channels + channel]);
            sums = merge_warp(sums);
            const auto mean = [&](int i) { return sums.fields[i] / (f64(scale.width - batch.lost) * (scale.height - batch.lost)); };
            const f64 base = mean(0) * mean(1) * mean(2);
            const f64 factor = params.method == SimilarityMethod::MultiScaleStar ? copysign(pow(fabs(base), params.weights[level]), base) : mean(0);
            // Two negative factors do not make a likeness.
            product *= product < 0 ? fabs(factor) : factor;
        }
        f32* results = reinterpret_cast<f32*>(global(params.output)) + u64(blockIdx.x) * batch.pairs.results;
        if (lane_id() == 0) results[channel] = scale.exists(batch, pair) ? product : no_score();
    }
};
