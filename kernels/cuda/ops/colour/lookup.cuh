// Twin of core's ops/colour/lookup.rs and curve.rs.
#pragma once

#include "../../loops/frame.cuh"

static __device__ __noinline__ u32 wide_quotient(u64 dividend, u32 divisor) { return dividend / divisor; }

DEVICE i32 on_line(i32 x, i32 x0, i32 x1, i32 y0, i32 y1) {
    const u32 rise = y1 < y0 ? u32(y0) - y1 : u32(y1) - y0;
    const u64 product = u64(u32(x) - x0) * rise;
    const u32 change = product >> 32 ? wide_quotient(product, u32(x1) - x0) : u32(product) / (u32(x1) - x0);
    return y1 < y0 ? y0 - change : y0 + change;
}

DEVICE f32 on_line(f32 x, f32 x0, f32 x1, f32 y0, f32 y1) { return y0 + (x - x0) * (y1 - y0) / (x1 - x0); }

template <class Level>
DEVICE f32 on_spline(Level x, const Level* levels, const Level* values, u32 k, u32 count) {
    const f32 width = f32(levels[k + 1]) - f32(levels[k]), rise = f32(values[k + 1]) - f32(values[k]);
    const auto gap = [&](u32 i) { return (f32(levels[i + 1]) - f32(levels[i])) / width; };
    const auto slope = [&](u32 i) { return (f32(values[i + 1]) - f32(values[i])) / gap(i); };
    const u32 before = k ? k - 1 : k, after = k + 2 < count ? k + 1 : k;
    const f32 first_bend = rise - slope(before), second_bend = slope(after) - rise, p = 2 + 2 * gap(before), q = 2 + 2 * gap(after);
    const f32 t = (f32(x) - f32(levels[k])) / width;
    const f32 bulge = ((q * first_bend - second_bend) * (2 - t) + (p * second_bend - first_bend) * (1 + t)) / (p * q - 1);
    return f32(values[k]) + t * (rise + (t - 1) * bulge);
}

template <class T>
using Level = std::conditional_t<std::is_integral_v<T>, i32, f32>;

// The searches of N elements go in step, so that their loads overlap. One that has ended stays where it is.
template <class T, int N>
static __device__ __noinline__ Vec<T, N> on_curve(Vec<T, N> elements, const Level<T>* levels, const Level<T>* values, u32 count, u32 kind) {
    levels = global(levels), values = global(values);
    u32 below[N], above[N];
#pragma unroll
    for (int i = 0; i < N; ++i) below[i] = 0, above[i] = count - 1;
    for (u32 widest = count - 1; widest > 1; widest -= widest / 2) {
#pragma unroll
        for (int i = 0; i < N; ++i) {
            const u32 middle = (below[i] + above[i]) / 2;
            const bool is_lower = Level<T>(elements[i]) < levels[middle];
            above[i] = is_lower ? middle : above[i], below[i] = is_lower ? below[i] : middle;
        }
    }
    const auto each = [&](auto curve) {
        Vec<T, N> results;
#pragma unroll
        for (int i = 0; i < N; ++i) {
            const Level<T> x = elements[i], result = curve(x, below[i]);
            results[i] = T(x >= levels[0] && x < levels[count - 1] ? result : x);
        }
        return results;
    };
    if (kind == TABLE_STEPS) return each([&](Level<T>, u32 k) { return values[k]; });
    if (kind == TABLE_LINEAR) return each([&](Level<T> x, u32 k) { return on_line(x, levels[k], levels[k + 1], values[k], values[k + 1]); });
    return each([&](Level<T> x, u32 k) { return Level<T>(on_spline(x, levels, values, k, count)); });
}

template <class T, int N>
DEVICE Vec<T, N> look_up(const ColourArgs& args, int c, Vec<T, N> elements) {
    const LookupTable& table = args.tables[c];
    const auto *levels = reinterpret_cast<Level<T>*>(global(table.levels)), *values = reinterpret_cast<Level<T>*>(global(table.values));
    if constexpr (std::is_unsigned_v<T>) {
        if (args.mode == TABLE_PALETTE) {
#pragma unroll
            for (int i = 0; i < N; ++i) elements[i] = reinterpret_cast<const T*>(values)[elements[i] & (table.count - 1)];
            return elements;
        }
    }
    if constexpr (sizeof(T) == 1) {
        if (table.count == 256) return {{T(values[elements[0]])}};
    }
    return on_curve(elements, levels, values, table.count, args.mode);
}

DEVICE void prefetch_near(const u8* address) { asm volatile("prefetch.global.L1 [%0];" ::"l"(address)); }

DEVICE u32 table_count(const ColourArgs& args) { return args.tables[3].count ? 4 : args.tables[2].count ? 3 : args.tables[1].count ? 2 : 1; }

template <class T, u32 FROM, u32 TO>
struct Lookup {
    static DEVICE void run(const FrameParams& params) {
        const ColourArgs& args = params.args;
        if constexpr (sizeof(T) == 1) {
            __shared__ u8 results[4][FRAME_THREADS];
            static_assert(FRAME_THREADS == 256);
            await_previous_kernel();
            // Fetching all tables at once spares each search its wait for memory.
#pragma unroll
            for (const LookupTable& table : args.tables) {
                if (table.levels && threadIdx.x < table.count) prefetch_near(table.levels + 4 * threadIdx.x), prefetch_near(table.values + 4 * threadIdx.x);
            }
#pragma unroll 1
            for (u32 c = 0; c < table_count(args); ++c)
                results[c][threadIdx.x] = args.mode == TABLE_INLINE ? reinterpret_cast<const u8*>(args.bytes)[threadIdx.x] : look_up(args, c, Vec<u8, 1>{{u8(threadIdx.x)}})[0];
            convert_frames<T, T, FROM, TO>(params, [&](auto& tile) { tile.each_element(table_count(args), [&](int c, T x) { return results[c][x]; }); });
        } else {
            convert_frames<T, T, FROM, TO>(params, [&](auto& tile) {
                constexpr int QUAD_WORDS = sizeof(T), WORDS = FRAME_BYTES / 4;
#pragma unroll
                for (int w = 0; w < 4 * WORDS; w += QUAD_WORDS) {
                    if (w / WORDS >= table_count(args)) break;
                    Vec<T, 4> quad;
                    memcpy(&quad, tile.in.all.words + w, sizeof quad);
                    quad = look_up(args, w / WORDS, quad);
                    memcpy(tile.out.all.words + w, &quad, sizeof quad);
                }
            });
        }
    }
};

template <class T, u32 FROM, u32 TO>
struct Colourise {
    static DEVICE void run(const FrameParams& params) {
        const LookupTable& table = params.args.tables[0];
        convert_frames<T, u8, FROM, TO>(params, [&](auto& tile) {
            with_components<TO>(params.dst.components, [&](auto count) {
                using Pixel = Vec<u8, count.value>;
                const auto index = [&](int i) { return tile.in.all.scalar(i) & (table.count - 1); };
                if constexpr (count.value == 4) {
                    if (u64(table.values) % 4 == 0) return tile.set([&](int i) { return bit_cast<Pixel>(reinterpret_cast<const u32*>(global(table.values))[index(i)]); });
                }
                tile.set([&](int i) { return reinterpret_cast<const Pixel*>(global(table.values))[index(i)]; });
            });
        });
    }
};
