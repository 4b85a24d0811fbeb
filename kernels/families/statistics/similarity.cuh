// Structural similarity at one or several scales. Twin of similarity/.
#pragma once

#include <base/border.cuh>
#include <declared/statistics/similarity.cuh>
#include <loops/reduce/totals.cuh>
#include <loops/reduce/walk.cuh>

#include "terms.cuh"

// A block makes a run of one row of one image. It sums columns into shared memory, and filters those.
template <class T>
struct SsimShrink {
    static DEVICE void run(const SsimShrinkParams& params) {
        constexpr int N = WALK_CHUNK_BYTES / sizeof(T), BATCH = 8;
        // A gap after every warp's width spreads both strided passes over the banks.
        __shared__ f32 columns[SSIM_SPAN + SSIM_SPAN / WARP];
        const auto column = [&](u32 i) -> f32& { return columns[i + i / WARP]; };
        const auto tap = [&](i32 k) { return params.is_box ? 1 : params.lowpass[k]; };
        const SsimImages& src = params.src;
        const u32 image = blockIdx.x % 2, y = quotient(blockIdx.x / 2, params.blocks_across);
        const i32 first = (blockIdx.x / 2 - y * params.blocks_across.value) * params.run;
        const i32 count = min(params.run, params.dst.width - first), reach = params.taps / 2;
        // The last window's reflection may start one pixel before it.
        const u32 begin = max(first * params.factor - reach - 1, 0) * src.channels / N * N;
        const u32 end = min(u32((first + count - 1) * params.factor - reach + params.taps), u32(src.width)) * src.channels;
        await_previous_kernel();

        for (u32 x = begin + threadIdx.x * N; x < end; x += SSIM_THREADS * N) {
            f32 sums[N] = {};
            for (i32 k = 0; k < params.taps; k += BATCH) {
                Chunk<T, N> rows[BATCH] = {};
#pragma unroll
                for (int r = 0; r < BATCH; ++r) {
                    if (k + r >= params.taps) break;
                    const u8* row = row_of(src.planes[image], mirror(y * params.factor - reach + k + r, src.height));
                    rows[r] = Chunk<T, N>::load(row, src.planes[image].scalars, x);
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

        f32* out = reinterpret_cast<f32*>(row_of(params.dst.planes[image], y)) + first * src.channels;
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

// Weighted means of a, b, a², b² and ab.
constexpr int MOMENTS = 5;

// A block takes tiles of one channel. It filters columns into shared memory, and then rows.
template <class T, int METHOD>
struct SsimScore {
    // With no constants to steady it, MS-SSIM* must tell a flat window from a nearly flat one.
    using Real = std::conditional_t<METHOD == SSIM_STAR, f64, f32>;
    static constexpr int RUN = 4, COLUMNS = SSIM_TILE_WIDTH + SSIM_TAPS - 1;
    // MS-SSIM* scores only the windows that are inside the image.
    static constexpr int OUTSIDE = METHOD == SSIM_STAR ? 0 : SSIM_TAPS / 2, LOST = SSIM_TAPS - 1 - 2 * OUTSIDE;
    static_assert(COLUMNS * SSIM_TILE_HEIGHT == RUN * SSIM_THREADS);

    // Filters RUN neighbours. `load(k, moments)` gives input k.
    template <class Load>
    static DEVICE void filter(const Real (&window)[SSIM_TAPS], Real (&out)[RUN][MOMENTS], Load load) {
#pragma unroll
        for (int k = 0; k < RUN + SSIM_TAPS - 1; ++k) {
            Real moments[MOMENTS];
            load(k, moments);
#pragma unroll
            for (int i = 0; i < RUN; ++i) {
                if (k < i || k - i >= SSIM_TAPS) continue;
#pragma unroll
                for (int m = 0; m < MOMENTS; ++m) out[i][m] = fma(window[k - i], moments[m], k == i ? Real(0) : out[i][m]);
            }
        }
    }

    static DEVICE void run(const SsimScoreParams& params) {
        __shared__ Real filtered[MOMENTS][SSIM_TILE_HEIGHT][COLUMNS + 3];
        __shared__ Sums<f64, 3> warp_sums[SSIM_THREADS / WARP];
        const SsimImages& images = params.images;
        const u32 channel = blockIdx.x % images.channels;
        const auto pixel = [&](int image, i32 x, i32 y) -> Real {
            const T* row = reinterpret_cast<const T*>(row_of(images.planes[image], border_index(y, images.height, Border::Replicate)));
            return as_f32(row[border_index(x, images.width, Border::Replicate) * images.channels + channel]);
        };
        Real window[SSIM_TAPS];
#pragma unroll
        for (int k = 0; k < SSIM_TAPS; ++k) window[k] = params.window[min(k, SSIM_TAPS - 1 - k)];
        Sums<f64, 3> sums = {};
        await_previous_kernel();

        for (u32 tile = blockIdx.x / images.channels; tile < params.tiles; tile += gridDim.x / images.channels) {
            const u32 down = quotient(tile, params.tiles_across);
            const i32 left = (tile - down * params.tiles_across.value) * SSIM_TILE_WIDTH, top = down * SSIM_TILE_HEIGHT;
            // Distances from a nearby value keep more of a variance's digits.
            const Real pivots[2] = {pixel(0, left, top), pixel(1, left, top)};
            Real out[RUN][MOMENTS];
            const int column = threadIdx.x % COLUMNS, first_row = threadIdx.x / COLUMNS * RUN;
            filter(window, out, [&](int k, Real (&moments)[MOMENTS]) {
                const i32 x = left + column - OUTSIDE, y = top + first_row + k - OUTSIDE;
                const Real a = pixel(0, x, y) - pivots[0], b = pixel(1, x, y) - pivots[1];
                moments[0] = a, moments[1] = b, moments[2] = a * a, moments[3] = b * b, moments[4] = a * b;
            });
#pragma unroll
            for (int i = 0; i < RUN * MOMENTS; ++i) filtered[i % MOMENTS][first_row + i / MOMENTS][column] = out[i / MOMENTS][i % MOMENTS];
            __syncthreads();

            const int row = threadIdx.x % SSIM_TILE_HEIGHT, first = threadIdx.x / SSIM_TILE_HEIGHT * RUN;
            const int count = min(SSIM_TILE_WIDTH, images.width - LOST - left) - first;
            if (count > 0 && top + row < images.height - LOST) {
                filter(window, out, [&](int k, Real (&moments)[MOMENTS]) {
#pragma unroll
                    for (int m = 0; m < MOMENTS; ++m) moments[m] = filtered[m][row][first + k];
                });
                Sums<Real, 3> scores = {};
#pragma unroll
                for (int i = 0; i < RUN; ++i)
                    if (i < count) scores.merge(score(params, out[i], pivots));
                sums.merge(scores);
            }
            __syncthreads();
        }

        sums = merge_warp(sums);
        if (lane_id() == 0) warp_sums[threadIdx.x / WARP] = sums;
        __syncthreads();
        if (threadIdx.x) return;
        for (int warp = 1; warp < SSIM_THREADS / WARP; ++warp) sums.merge(warp_sums[warp]);
        reinterpret_cast<Sums<f64, 3>*>(global(params.sums))[blockIdx.x] = sums;
    }

    static DEVICE Sums<Real, 3> score(const SsimScoreParams& params, const Real (&moments)[MOMENTS], const Real (&pivots)[2]) {
        const Real a = moments[0] + pivots[0], b = moments[1] + pivots[1];
        const Real variance_a = moments[2] - moments[0] * moments[0], variance_b = moments[3] - moments[1] * moments[1];
        const Real covariance = moments[4] - moments[0] * moments[1];
        if constexpr (METHOD == SSIM_STAR) {
            constexpr f64 FLAT = 1e-9;
            const bool flat_a = variance_a < FLAT, flat_b = variance_b < FLAT;
            const f64 luminance = !params.is_last || a * a + b * b < FLAT ? 1 : 2 * a * b / (a * a + b * b);
            if (flat_a || flat_b) return {{f64(flat_a && flat_b), f64(flat_a && flat_b), luminance}};
            const f64 spread = sqrt(variance_a * variance_b);
            return {{2 * spread / (variance_a + variance_b), covariance / spread, luminance}};
        } else {
            constexpr f32 C1 = 6.5025f, C2 = 58.5225f;
            f32 similarity = (2 * covariance + C2) / (variance_a + variance_b + C2);
            if (params.is_last) similarity *= (2 * a * b + C1) / (a * a + b * b + C1);
            return {{METHOD == SSIM_WANG ? copysignf(__powf(fabsf(similarity), params.weight), similarity) : similarity, 0, 0}};
        }
    }
};

// A warp takes a channel.
struct SsimReport {
    static DEVICE void run(const SsimReportParams& params) {
        const u32 channel = threadIdx.x / WARP;
        await_previous_kernel();
        if (channel >= params.results) return;
        f64 product = 1;
        for (int level = 0; level < (params.method == SimilarityMethod::Single ? 1 : SSIM_SCALES); ++level) {
            const SsimScale& scale = params.scales[level];
            const auto* blocks = reinterpret_cast<const Sums<f64, 3>*>(global(scale.sums)) + channel;
            Sums<f64, 3> sums = {};
#pragma unroll 8
            for (u32 block = lane_id(); block < scale.blocks; block += WARP) sums.merge(blocks[block * params.channels]);
            sums = merge_warp(sums);
            const auto mean = [&](int i) { return sums.fields[i] / scale.count; };
            const f64 base = mean(0) * mean(1) * mean(2);
            const f64 factor = params.method == SimilarityMethod::MultiScaleStar ? copysign(pow(fabs(base), scale.weight), base) : mean(0);
            // Two negative factors do not make a likeness.
            product *= product < 0 ? fabs(factor) : factor;
        }
        if (lane_id() == 0) reinterpret_cast<f32*>(params.output)[channel] = product;
    }
};
