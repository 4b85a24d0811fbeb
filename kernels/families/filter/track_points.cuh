// Lucas and Kanade's tracker. A block takes a point down all the levels. Twin of track_points/cpu.rs.
#pragma once

#include <base/numeric.cuh>
#include <declared/filter/track_points.cuh>
#include <loops/window/words.cuh>

// CELLS is the room in each array in shared memory, or 0 if they are in global memory.
template <int CELLS>
struct TrackPoints {
    static constexpr int THREADS = TRACKER_THREADS, LANES = 16, MOST_SUMS = 3;
    using Weights = Many<f32, 4>;

    const TrackerParams& params;
    const TrackerTerms& terms;
    f32 *patch, *samples, *across, *down;
    f32 (*parts)[MOST_SUMS][THREADS];
    // Sums use two sets of parts in turn, so that one barrier serves each.
    int turn = 0;
    // The corner of the patch, if it is of this level's next image.
    bool is_held = false;
    int2 held{};

    DEVICE int half(int axis) const { return (terms.window[axis] - 1) / 2; }
    DEVICE u32 right() const { return terms.channels.value; }
    DEVICE u32 below() const { return terms.pitch.value; }

    // Gives `use` the value of each of this thread's cells below `count`. A batch's loads overlap their waits.
    template <int BATCH>
    static DEVICE void each_cell(u32 count, auto value, auto use) {
#pragma unroll 1
        for (u32 first = threadIdx.x; first < count; first += BATCH * THREADS) {
            const auto values = many<BATCH>([&](int k) { return value(min(first + k * THREADS, count - 1)); });
#pragma unroll
            for (int k = 0; k < BATCH; ++k)
                if (first + k * THREADS < count) use(first + k * THREADS, values[k]);
        }
    }

    DEVICE bool is_in_window(u32 cell) const { return cell - quotient(cell, terms.pitch) * below() < terms.window[0] * right(); }

    // Every thread gets the sums of all threads' parts.
    template <int N>
    DEVICE Many<f32, N> sums(Many<f32, N> own) {
        turn ^= 1;
#pragma unroll
        for (int n = 0; n < N; ++n) parts[turn][n][threadIdx.x] = own[n];
        __syncthreads();
        return many<N>([&](int n) {
            f32 sum = parts[turn][n][threadIdx.x % LANES];
#pragma unroll
            for (int first = LANES; first < THREADS; first += LANES) sum += parts[turn][n][first + threadIdx.x % LANES];
#pragma unroll
            for (int lanes = LANES / 2; lanes > 0; lanes /= 2) sum += __shfl_xor_sync(ALL_LANES, sum, lanes);
            return sum;
        });
    }

    template <class T>
    DEVICE void fetch(const TrackedLevel& level, int image, int rows) const {
        const auto value = [&](u32 cell) {
            const u32 r = quotient(cell, terms.pitch), scalar = cell - r * below(), pixel = quotient(scalar, terms.channels);
            const u32 x = min(max(held.x + i32(pixel), 0), level.size[0] - 1), y = min(max(held.y + i32(r), 0), level.size[1] - 1);
            return reinterpret_cast<const T*>(row_of(level.images[image], y))[(x - pixel) * right() + scalar];
        };
        each_cell<5>(rows * below(), value, [&](u32 cell, T scalar) { patch[cell] = to_f32(scalar); });
    }

    // Has the patch hold what the window around `centre` is sampled from. The previous image's has a rim.
    DEVICE Weights load(const TrackedLevel& level, int image, float2 centre) {
        const int rim = 1 - image, rows = terms.window[1] + 1 + 2 * rim;
        const float2 whole{floorf(centre.x), floorf(centre.y)};
        // Further out, the border gives the same patch.
        const auto start = [&](f32 place, int axis) {
            return min(max(__float2int_rz(place), -2 * terms.window[axis] - 2) - half(axis) - rim, level.size[axis] - 1);
        };
        const int2 corner{start(whole.x, 0), start(whole.y, 1)};
        if (rim || !is_held || corner.x != held.x || corner.y != held.y) {
            held = corner, is_held = !rim;
            if (params.element == ElementType::U8) fetch<u8>(level, image, rows);
            else if (params.element == ElementType::F32) fetch<f32>(level, image, rows);
            else if (params.element == ElementType::U16) fetch<u16>(level, image, rows);
            else fetch<i32>(level, image, rows);
            __syncthreads();
        }
        const f32 x = centre.x - whole.x, y = centre.y - whole.y;
        return {{(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y}};
    }

    DEVICE f32 sample(const Weights& weights, u32 cell) const {
        const f32 *upper = patch + cell, *lower = upper + below();
        return (upper[0] * weights[0] + upper[right()] * weights[1]) + (lower[0] * weights[2] + lower[right()] * weights[3]);
    }

    // The next image's sample less the previous one's, or zero outside the window.
    DEVICE f32 difference(const Weights& weights, u32 cell) const {
        const f32 value = sample(weights, cell) - samples[cell + below() + right()];
        return is_in_window(cell) ? value : 0;
    }

    DEVICE float2 gradient(u32 cell) const {
        const f32 *top = samples + cell, *middle = top + below(), *bottom = middle + below();
        const f32 falling = bottom[2 * right()] - top[0], rising = top[2 * right()] - bottom[0];
        const f32 x = (falling + rising) * (3.0f / 32) + (middle[2 * right()] - middle[0]) * (10.0f / 32);
        const f32 y = (falling - rising) * (3.0f / 32) + (bottom[right()] - top[right()]) * (10.0f / 32);
        return is_in_window(cell) ? float2{x, y} : float2{};
    }

    // Moves `place` on one level, and says whether that went well.
    DEVICE bool refine(const TrackedLevel& level, float2 point, float2& place) {
        const auto is_within = [&](float2 at, int beyond_x, int beyond_y) {
            return at.x >= 0 && at.x < f32(level.size[0] + beyond_x) && at.y >= 0 && at.y < f32(level.size[1] + beyond_y);
        };
        if (!is_within(point, 0, 0)) return false;
        const Weights own = load(level, 0, point);
        each_cell<5>(terms.cells + 2 * (below() + right()), [&](u32 cell) { return sample(own, cell); }, [&](u32 cell, f32 value) { samples[cell] = value; });
        __syncthreads();
        Many<f32, 3> products{};
        each_cell<4>(terms.cells, [&](u32 cell) { return gradient(cell); }, [&](u32 cell, float2 g) {
            across[cell] = g.x, down[cell] = g.y;
            products[0] += g.x * g.x, products[1] += g.x * g.y, products[2] += g.y * g.y;
        });
        products = sums(products);
        // As shares of the trace, whose square may overflow.
        const f32 trace = products[0] + products[2], xx = products[0] / trace, xy = products[1] / trace, yy = products[2] / trace;
        const f32 determinant = xx * yy - xy * xy, gain = 1 / (determinant * trace);
        if (!(determinant > 0x1p-23f && determinant * trace * trace >= terms.least_determinant)) return false;
        for (u32 iteration = 0; iteration < terms.iterations; ++iteration) {
            if (!is_within(place, half(0), half(1))) return false;
            const Weights weights = load(level, 1, place);
            Many<f32, 2> pull{};
            const auto pull_of = [&](u32 cell) {
                const f32 value = difference(weights, cell);
                return float2{value * across[cell], value * down[cell]};
            };
            each_cell<4>(terms.cells, pull_of, [&](u32, float2 term) { pull[0] += term.x, pull[1] += term.y; });
            pull = sums(pull);
            const float2 step{(xy * pull[1] - yy * pull[0]) * gain, (xy * pull[0] - xx * pull[1]) * gain};
            place = {place.x + step.x, place.y + step.y};
            if (fabsf(step.x) < terms.least_step && fabsf(step.y) < terms.least_step) break;
        }
        return isfinite(place.x) && isfinite(place.y);
    }

    DEVICE void follow(u32 i) {
        const auto entry = [&](u8* row) { return global(reinterpret_cast<f32*>(row)) + 2 * u64(i); };
        const auto read = [&](u8* row) { return float2{entry(row)[0], entry(row)[1]}; };
        const auto shrunk = [](float2 at, int level) {
            const f32 scale = __int_as_float((127 - level) << 23);
            return float2{at.x * scale, at.y * scale};
        };
        const float2 point = read(params.points);
        float2 place = shrunk(read(params.guesses), params.level_count);
        // The result may replace either.
        __syncthreads();
        bool is_found = false;
        for (int level = params.level_count - 1; level >= 0; --level) {
            const float2 start{2 * place.x, 2 * place.y};
            place = start;
            is_found = refine(params.levels[level], shrunk(point, level), place);
            if (!is_found && level > 0) place = start;
        }
        Many<f32, 1> error{};
        if (is_found && params.errors) {
            const Weights weights = load(params.levels[0], 1, place);
            each_cell<4>(terms.cells, [&](u32 cell) { return difference(weights, cell); }, [&](u32, f32 value) { error[0] += fabsf(value); });
            error[0] = sums(error)[0] * terms.error_scale;
        }
        if (threadIdx.x > 0) return;
        entry(params.places)[0] = place.x, entry(params.places)[1] = place.y;
        global(params.found)[i] = is_found;
        if (params.errors) global(reinterpret_cast<f32*>(params.errors))[i] = error[0];
    }

    static DEVICE void run(const TrackerParams& params) {
        __shared__ f32 shared[CELLS ? 4 * CELLS : 1], parts[2][MOST_SUMS][THREADS];
        const u32 cells = CELLS ? CELLS : params.terms.array;
        f32* arrays = shared;
        if constexpr (CELLS == 0) arrays = global(reinterpret_cast<f32*>(params.arrays)) + u64(blockIdx.x) * 4 * cells;
        TrackPoints tracker{params, params.terms, arrays, arrays + cells, arrays + 2 * cells, arrays + 3 * cells, parts};
        await_previous_kernel();
        for (u32 i = blockIdx.x; i < params.count; i += gridDim.x) tracker.follow(i);
    }
};
