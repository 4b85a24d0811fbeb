// Twin of palette.rs.
#pragma once

#include <declared/colour/palette.cuh>
#include "tables.cuh"

template <class T, u32 FROM, u32 TO>
struct Palette {
    static DEVICE void run(const FrameParamsWith<PaletteTerms>& params) {
        const PaletteTerms& terms = params.settings;
        const auto entry = [&](int c, T x) { return reinterpret_cast<const T*>(global(terms.tables[c]))[x & terms.index_mask]; };
        if constexpr (sizeof(T) == 1) {
            await_previous_kernel();
            translate<FROM, TO>(params, terms.components, entry);
        } else {
            convert_quads<T, FROM, TO>(params, terms.components, [&](int c, Vec<T, 4> quad) {
#pragma unroll
                for (int i = 0; i < 4; ++i) quad[i] = entry(c, quad[i]);
                return quad;
            });
        }
    }
};

template <class T, u32 FROM, u32 TO>
struct Colourise {
    static DEVICE void run(const FrameParamsWith<ColouriseTerms>& params) {
        const ColouriseTerms& terms = params.settings;
        convert_frames<T, u8, FROM, TO>(params, [&](auto& tile) {
            with_components<TO>(terms.components, [&](auto count) {
                using Pixel = Vec<u8, count.value>;
                const auto index = [&](int i) { return tile.in.all.scalar(i) & terms.index_mask; };
                if constexpr (count.value == 4) {
                    if (u64(terms.table) % 4 == 0) return tile.set([&](int i) { return bit_cast<Pixel>(reinterpret_cast<const u32*>(global(terms.table))[index(i)]); });
                }
                tile.set([&](int i) { return reinterpret_cast<const Pixel*>(global(terms.table))[index(i)]; });
            });
        });
    }
};
