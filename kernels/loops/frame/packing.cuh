// Unpacks a frame of any format into components at full resolution, and packs them again.
//
// The format is a run-time choice, which costs a branch for each thread's 16 bytes of a component. So
// one kernel serves every layout of an operation.
#pragma once

#include "ten_bits.cuh"

template <class T, int N>
struct Components {
    using Component = Chunk<T, N>;
    Chunk<T, 4 * N> all;  // scalar `c * N + i` is component c of pixel i

    DEVICE u32& word(int c, int w) { return all.words[c * Component::WORDS + w]; }

    DEVICE void set(int c, const Component& component) {
#pragma unroll
        for (int w = 0; w < Component::WORDS; ++w) word(c, w) = component.words[w];
    }

    // Component c becomes the one that nibble c of `order` names.
    DEVICE void reorder(u32 order) {
        if (order == ORDER_NATURAL) return;
        Components old = *this;
#pragma unroll
        for (int w = 0; w < Component::WORDS; ++w) word(0, w) = old.word(2, w), word(2, w) = old.word(0, w);
        if (order == 0x3012) return;
#pragma unroll
        for (int c = 0; c < 4; ++c) {
            const bool odd = order >> 4 * c & 1, high = order >> 4 * c & 2;
#pragma unroll
            for (int w = 0; w < Component::WORDS; ++w)
                word(c, w) = high ? (odd ? old.word(3, w) : old.word(2, w)) : (odd ? old.word(1, w) : old.word(0, w));
        }
    }
};

template <int VALUE>
struct Known {
    static constexpr int value = VALUE;
};

// Calls `use` with the number of components as a constant, if FRAMES has it.
template <u32 FRAMES, int COUNT = 4>
DEVICE void with_components(u32 components, auto use) {
    constexpr bool IS_LAST = (FRAMES & ((1 << COUNT) - 1)) == 0;
    if constexpr (FRAMES >> COUNT & 1) {
        if (IS_LAST || components == COUNT) return use(Known<COUNT>{});
    }
    if constexpr (!IS_LAST) with_components<FRAMES, COUNT - 1>(components, use);
}

DEVICE void with_chroma_step(const FramePlanes& frame, auto use) {
    if (frame.shift[0] == 1) use(Known<2>{});
    else use(Known<4>{});
}

DEVICE void with_luma_place(const FramePlanes& frame, auto use) {
    if (frame.arrangement == Arrangement::Yuyv) use(Known<0>{});
    else use(Known<1>{});
}

// A row of 4:2:2 in one plane.
template <class T, int N, u32 FRAMES>
DEVICE Chunk<T, 2 * N> read_packed(const FramePlanes& frame, const StagedRows<T, N, FRAMES>& rows) {
    if constexpr (FRAMES & FRAMES_TEN_BITS) {
        if (frame.arrangement >= Arrangement::Uyvp) return unpack_ten_bits(rows.template chunk<TenBits>(0), frame.arrangement == Arrangement::Uyvp);
    }
    return rows.template chunk<Chunk<T, 2 * N>>(0);
}

template <class T, int N, u32 FRAMES>
DEVICE void unpack_subsampled(const FramePlanes& frame, const StagedRows<T, N, FRAMES>& rows, Components<T, N>& pixels) {
    using Component = Chunk<T, N>;
    if (frame.arrangement >= Arrangement::Yuyv) {
        const auto packed = read_packed(frame, rows);
        return with_luma_place(frame, [&](auto luma) {
            constexpr int LUMA = luma.value;
            pixels.set(0, rearranged<Component>(packed, [](int i) { return 2 * i + LUMA; }));
            pixels.set(1, rearranged<Component>(packed, [](int i) { return i / 2 * 4 + 1 - LUMA; }));
            pixels.set(2, rearranged<Component>(packed, [](int i) { return i / 2 * 4 + 3 - LUMA; }));
        });
    }
    pixels.set(0, rows.template chunk<Component>(0));
    with_chroma_step(frame, [&](auto step) {
        constexpr int STEP = step.value;
        if (frame.arrangement == Arrangement::Semiplanar) {
            const auto both = rows.template chunk<Chunk<T, 2 * N / STEP>>(1);
            pixels.set(1, rearranged<Component>(both, [](int i) { return i / STEP * 2; }));
            pixels.set(2, rearranged<Component>(both, [](int i) { return i / STEP * 2 + 1; }));
        } else {
#pragma unroll
            for (int c = 1; c < 3; ++c) pixels.set(c, rearranged<Component>(rows.template chunk<Chunk<T, N / STEP>>(c), [](int i) { return i / STEP; }));
        }
    });
}

template <class T, int N, u32 FRAMES>
DEVICE Components<T, N> unpack(const FramePlanes& frame, const Place& place, u32 y) {
    Components<T, N> pixels{};
    if constexpr ((FRAMES & FRAMES_FULL) == FRAMES_GREY) {
        pixels.set(0, place.load<Chunk<T, N>>(place.row(frame, 0, y, sizeof(T))));
    } else {
        const StagedRows<T, N, FRAMES> rows(frame, place, y);
        if ((FRAMES & FRAMES_SUBSAMPLED) && frame.shift[0]) {
            if constexpr (FRAMES & FRAMES_SUBSAMPLED) unpack_subsampled(frame, rows, pixels);
        } else if (frame.arrangement == Arrangement::Planar) {
#pragma unroll
            for (int c = 0; c < 4; ++c)
                if (c < frame.components) pixels.set(c, rows.template chunk<Chunk<T, N>>(c));
        } else {
            with_components<FRAMES & ~FRAMES_GREY>(frame.components, [&](auto count) {
                constexpr int C = count.value;
                const auto packed = rows.template chunk<Chunk<T, C * N>>(0);
#pragma unroll
                for (int c = 0; c < C; ++c) pixels.set(c, rearranged<Chunk<T, N>>(packed, [&](int i) { return i * C + c; }));
            });
        }
        pixels.reorder(frame.order);
    }
    return pixels;
}

template <class T, int N>
DEVICE void pack_plane(const FramePlanes& frame, const Place& place, u32 y, int c, const Components<T, N>& pixels) {
    const auto component = rearranged<Chunk<T, N>>(pixels.all, [&](int i) { return c * N + i; });
    place.store(place.row(frame, c, y, sizeof(T)), component);
}

// For a frame at full resolution.
template <u32 FRAMES, class T, int N>
DEVICE void pack(const FramePlanes& frame, const Place& place, u32 y, const Components<T, N>& pixels, bool keep_last) {
    if (FRAMES == FRAMES_GREY || frame.arrangement == Arrangement::Planar) {
#pragma unroll
        for (int c = 0; c < ((FRAMES & FRAMES_COLOUR) ? 4 : 1); ++c)
            if (c + keep_last < frame.components) pack_plane(frame, place, y, c, pixels);
    } else if constexpr (FRAMES & FRAMES_COLOUR) {
        with_components<FRAMES & ~FRAMES_GREY>(frame.components, [&](auto count) {
            constexpr int C = count.value;
            using Packed = Chunk<T, C * N>;
            const Row row = place.row(frame, 0, y, C * sizeof(T));
            Packed packed = rearranged<Packed>(pixels.all, [](int i) { return i % C * N + i / C; });
            if constexpr (C == 4) {
                if (keep_last) restore_alpha<sizeof(T)>(packed.words, place.load<Packed>(row).words);
            }
            place.store(row, packed);
        });
    }
}

// Stores the chroma of each group's first pixel, and the luma too where that shares its plane.
template <u32 FRAMES, class T, int N>
DEVICE void pack_chroma(const FramePlanes& frame, const Place& place, u32 y, const Components<T, N>& pixels) {
    if (frame.arrangement >= Arrangement::Yuyv) {
        Chunk<T, 2 * N> packed;
        with_luma_place(frame, [&](auto luma) {
            constexpr int LUMA = luma.value;
            packed = rearranged<Chunk<T, 2 * N>>(pixels.all, [](int i) { return i % 2 == LUMA ? i / 2 : (1 + i / 2 % 2) * N + i / 4 * 2; });
        });
        if constexpr (FRAMES & FRAMES_TEN_BITS) {
            if (frame.arrangement >= Arrangement::Uyvp) return place.store(place.ten_bit_row(frame, y), pack_ten_bits(packed, frame.arrangement == Arrangement::Uyvp));
        }
        return place.store(place.row(frame, 0, y, 2 * sizeof(T)), packed);
    }
    if (y >> frame.shift[1] >= place.chroma_rows(frame)) return;
    with_chroma_step(frame, [&](auto step) {
        constexpr int STEP = step.value;
        if (frame.arrangement == Arrangement::Semiplanar) {
            const auto both = rearranged<Chunk<T, 2 * N / STEP>>(pixels.all, [](int i) { return (1 + i % 2) * N + i / 2 * STEP; });
            return place.store(place.chroma_row(frame, 1, y, 2 * sizeof(T)), both);
        }
#pragma unroll
        for (int c = 1; c < 3; ++c) {
            const auto samples = rearranged<Chunk<T, N / STEP>>(pixels.all, [&](int i) { return c * N + i * STEP; });
            place.store(place.chroma_row(frame, c, y, sizeof(T)), samples);
        }
    });
}
