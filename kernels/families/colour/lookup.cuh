// Twin of core's ops/colour/lookup.rs.
#pragma once

#include <loops/frame/frame.cuh>
#include "curve.cuh"

template <class T, int N>
DEVICE Vec<T, N> look_up(const ColourArgs& args, int c, Vec<T, N> elements) {
    const LookupTable& table = args.tables[c];
    const auto* values = reinterpret_cast<Level<T>*>(global(table.values));
    if constexpr (std::is_unsigned_v<T>) {
        if (args.mode == TABLE_PALETTE) {
#pragma unroll
            for (int i = 0; i < N; ++i) elements[i] = reinterpret_cast<const T*>(values)[elements[i] & (table.count - 1)];
            return elements;
        }
    }
    if constexpr (sizeof(T) == 1) {
        const GivenCurve<i32> curve(table);
        if (table.count == 256 && curve.level(elements[0]) == elements[0]) return {{saturate_cast<T>(values[elements[0]])}};
        if (args.mode == TABLE_CUBIC) return on_splines(elements, curve);
    }
    return on_steps_or_lines(elements, GivenCurve<Level<T>>(table), args.mode);
}

DEVICE void prefetch_near(const u8* address) { asm volatile("prefetch.global.L1 [%0];" ::"l"(address)); }

DEVICE u32 table_count(const ColourArgs& args) { return args.tables[3].count ? 4 : args.tables[2].count ? 3 : args.tables[1].count ? 2 : 1; }

// `function(c, quad)` converts four elements of component c.
template <class T, u32 FROM, u32 TO>
DEVICE void convert_quads(const FrameParams& params, auto function) {
    convert_frames<T, T, FROM, TO>(params, [&](auto& tile) {
        constexpr int QUAD_WORDS = sizeof(T), WORDS = FRAME_BYTES / 4;
#pragma unroll
        for (int w = 0; w < (TO == FRAMES_GREY ? 1 : 4) * WORDS; w += QUAD_WORDS) {
            if (w / WORDS >= table_count(params.args)) break;
            Vec<T, 4> quad;
            memcpy(&quad, tile.in.all.words + w, sizeof quad);
            quad = function(w / WORDS, quad);
            memcpy(tile.out.all.words + w, &quad, sizeof quad);
        }
    });
}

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
            convert_quads<T, FROM, TO>(params, [&](int c, Vec<T, 4> quad) { return look_up(args, c, quad); });
        }
    }
};

// For cubic curves of more than bytes. It takes a block many pixels to repay working out the bends.
template <class T, u32 FROM, u32 TO>
struct LookupSplines {
    static DEVICE void run(const FrameParams& params) {
        const ColourArgs& args = params.args;
        const auto given = [&](int c) { return GivenCurve<Level<T>>(args.tables[c]); };
        const auto staged = [&](int c) { return StagedCurve<Level<T>>(args, c); };
        const auto fits = [&](int c) { return args.tables[c].count <= FRAME_THREADS; };
        await_previous_kernel();
#pragma unroll 1
        for (u32 c = 0; c < table_count(args); ++c)
            if (fits(c)) staged(c).fill(given(c));
        convert_quads<T, FROM, TO>(params, [&](int c, Vec<T, 4> quad) { return fits(c) ? on_splines(quad, staged(c)) : on_splines(quad, given(c)); });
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
