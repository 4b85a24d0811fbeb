// Twin of core's ops/colour/lookup.rs and curve.rs.
#pragma once

#include "../../loops/frame.cuh"

DEVICE i32 on_line(i32 x, i32 x0, i32 x1, i32 y0, i32 y1) {
    const u32 rise = y1 < y0 ? u32(y0) - y1 : u32(y1) - y0;
    const u32 change = u64(u32(x) - x0) * rise / (u32(x1) - x0);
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

template <class Level>
static __device__ __noinline__ Level on_curve(Level x, const Level* levels, const Level* values, u32 count, u32 kind) {
    levels = global(levels), values = global(values);
    u32 k = 0, above = count - 1;
    if (!(x >= levels[k] && x < levels[above])) return x;
    while (above - k > 1) {
        const u32 middle = (k + above) / 2;
        if (x < levels[middle]) above = middle;
        else k = middle;
    }
    if (kind == TABLE_STEPS) return values[k];
    if (kind == TABLE_LINEAR) return on_line(x, levels[k], levels[above], values[k], values[above]);
    return Level(on_spline(x, levels, values, k, count));
}

template <class T>
DEVICE T look_up(const ColourArgs& args, int c, T x) {
    using Level = std::conditional_t<std::is_integral_v<T>, i32, f32>;
    const LookupTable& table = args.tables[c];
    const Level *levels = reinterpret_cast<Level*>(global(table.levels)), *values = reinterpret_cast<Level*>(global(table.values));
    if constexpr (std::is_unsigned_v<T>) {
        if (args.mode == TABLE_PALETTE) return reinterpret_cast<const T*>(values)[x & (table.count - 1)];
    }
    if (sizeof(T) == 1 && table.count == 256) return T(values[u32(x)]);
    return T(on_curve(Level(x), levels, values, table.count, args.mode));
}

DEVICE void prefetch(const u8* address) { asm volatile("prefetch.global.L1 [%0];" ::"l"(address)); }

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
                if (table.levels && threadIdx.x < table.count) prefetch(table.levels + 4 * threadIdx.x), prefetch(table.values + 4 * threadIdx.x);
            }
#pragma unroll 1
            for (u32 c = 0; c < table_count(args); ++c)
                results[c][threadIdx.x] = args.mode == TABLE_INLINE ? reinterpret_cast<const u8*>(args.bytes)[threadIdx.x] : look_up<u8>(args, c, threadIdx.x);
            convert_frames<T, T, FROM, TO>(params, [&](auto& tile) { tile.each_element(table_count(args), [&](int c, T x) { return results[c][x]; }); });
        } else {
            convert_frames<T, T, FROM, TO>(params, [&](auto& tile) { tile.each_element(table_count(args), [&](int c, T x) { return look_up(args, c, x); }); });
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
