// Two ways to read a warp's taps. Each gives:
//   split(axis, position)             its floor, as an `index` of the source's own, and the fraction above that
//   row<TAPS>(x, y, j)                row j of the TAPS x TAPS pixels around those indices
#pragma once

#include <declared/geometry/warp.cuh>
#include <loops/sample/pairs.cuh>
#include <loops/sample/pixels.cuh>

struct Split {
    i32 index;
    f32 fraction;
};

// Permutes have half the rate of sums. Dot products run in the other unit, and take half the bytes.
DEVICE u32 byte_of(u32 word, int i) { return i % 2 ? __dp4a(word, 1u << 8 * i, 0u) : __byte_perm(word, 0, 0x4440 + i); }

// By way of the last bits of 2^52, since a conversion has a quarter of a sum's rate.
DEVICE f64 widened(i32 value) { return __hiloint2double(0x43300000, value ^ 0x80000000) - (0x1p52 + 0x1p31); }

// Neighbouring pixels, each in the form that its loads gave.
template <class T, int C, int TAPS>
struct PixelRow {
    typename Pixels<T, C>::Pixel pixels[TAPS];

    DEVICE T scalar(int tap, int c) const { return pixels[tap].channels[c]; }

    DEVICE auto real(int tap, int c) const {
        if constexpr (sizeof(T) == 1 && C == 4) return __uint_as_float(byte_of(bit_cast<u32>(pixels[tap]), c));
        else if constexpr (std::is_same_v<T, i32>) return widened(scalar(tap, c));
        else return Samples<T>::load(scalar(tap, c));
    }
};

// The same packed in words.
template <class T, int C, int TAPS>
struct WordRow {
    static constexpr int WORDS = (TAPS * C * sizeof(T) + 3) / 4;
    u32 words[WORDS];

    DEVICE T scalar(int tap, int c) const { return bit_cast<T>(std::conditional_t<sizeof(T) == 1, u8, u16>(bits(tap * C + c))); }

    DEVICE f32 real(int tap, int c) const {
        if constexpr (Samples<T>::SUBNORMAL) return __uint_as_float(bits(tap * C + c));
        else return Samples<T>::load(scalar(tap, c));
    }

private:
    DEVICE u32 bits(int i) const {
        if constexpr (sizeof(T) == 1) return byte_of(words[i / 4], i % 4);
        else return i % 2 ? words[i / 2] >> 16 : words[i / 2] & 0xffff;
    }
};

// Anywhere in an image or its border. `border.rs` finds the same taps. Unless it is BORDERED, the edge repeats.
template <class T, int C, bool BORDERED>
struct EdgeSource {
    static constexpr bool IS_INNER = false, IS_BORDERED = BORDERED;
    const Picture& picture;
    const WarpBorder& border;

    DEVICE Split split(int axis, f32 position) const { return {raised(axis, __float2int_rd(position)), position - floorf(position)}; }

    DEVICE i32 raised(int axis, i32 i) const { return BORDERED ? i + (i >> 31 & border.periods[axis]) : i; }

    // The pixel that stands for one near an index, or for a constant the nearest. A branch would keep loads apart.
    DEVICE i32 folded(int axis, i32 i) const {
        const i32 size = axis ? picture.height : picture.width;
        if (!BORDERED) return clamp_index(i, size);
        u32 tap = max(raised(axis, i), 0);
        tap = min(tap, tap - border.periods[axis]);
        return min(min(tap, border.turns[axis] - tap), u32(size - 1));
    }

    template <class Value>
    DEVICE Value constant() const {
        Value value;
        memcpy(&value, border.constant, sizeof value);
        return value;
    }

    template <int TAPS>
    DEVICE PixelRow<T, C, TAPS> row(i32 x, i32 y, int j) const {
        const i32 left = x - (TAPS - 1) / 2, line = y - (TAPS - 1) / 2 + j;
        const T* scalars = picture.row<const T>(folded(1, line));
        PixelRow<T, C, TAPS> row;
        const auto load = [&](bool aligned) {
#pragma unroll
            for (int i = 0; i < TAPS; ++i) row.pixels[i] = Pixels<T, C>::load(scalars + folded(0, left + i) * C, aligned);
        };
        if (C == 4 && picture.aligned(Pixels<T, C>::ALIGNMENT)) load(true);
        else load(false);
#pragma unroll
        for (int i = 0; i < TAPS; ++i)
            if (BORDERED && border.is_constant & ((u32(left + i) >= u32(picture.width)) | (u32(line) >= u32(picture.height)))) row.pixels[i] = constant<typename Pixels<T, C>::Pixel>();
        return row;
    }
};

// For positions within the parameters' inner bounds. It has no clamps or branches, so loads overlap.
template <class T, int C>
struct InnerSource {
    static constexpr bool IS_INNER = true, IS_BORDERED = false;
    static constexpr int BYTES = sizeof(T) * C;
    // An index is the bits of 2^23 plus the floor, which needs no conversion.
    static constexpr u32 BIAS = 0x4b000000;
    // Pixels are at 32-bit offsets from this aligned address.
    const u8* base;
    u32 start;
    i32 step;

    static DEVICE bool suits(const Picture& src) { return u64(u32(abs(src.step))) * u32(src.height) < highest<i32> - 16 && (C < 4 || src.aligned(Pixels<T, C>::ALIGNMENT)); }

    DEVICE explicit InnerSource(const Picture& src) : step(src.step) {
        const u32 lead = sizeof(T) < 4 && C < 4 ? u32(u64(src.data)) % 4 : 0;
        base = src.data - lead, start = lead - BIAS * (u32(step) + BYTES);
    }

    static DEVICE Split split(int, f32 position) {
        const f32 shifted = __fadd_rd(position, 0x1p23f);
        return {__float_as_int(shifted), position - (shifted - 0x1p23f)};
    }

    DEVICE void prefetch_at(f32 x, f32 y) const { prefetch(base + i32(u32(split(1, y).index) * step + (u32(split(0, x).index) * BYTES + start))); }

    template <int TAPS>
    DEVICE auto row(i32 x, i32 y, int j) const {
        constexpr int BEFORE = (TAPS - 1) / 2, LOADS = (TAPS * BYTES - sizeof(T) + 7) / 4;
        const u32 corner = u32(y) * step + (u32(x) * BYTES + (start - BEFORE * (u32(step) + BYTES)));
        // Narrow scalars come through the aligned words around them, where that saves a third of the loads.
        if constexpr (sizeof(T) < 4 && C < 4 && 3 * LOADS <= 2 * TAPS * C) {
            const u32 offset = corner + j * step;
            const u32* words = global(reinterpret_cast<const u32*>(base)) + (i32(offset) >> 2);
            WordRow<T, C, TAPS> row;
#pragma unroll
            for (int w = 0; w < row.WORDS; ++w) asm("prmt.b32.f4e %0, %1, %2, %3;" : "=r"(row.words[w]) : "r"(words[w]), "r"(words[min(w + 1, LOADS - 1)]), "r"(offset));
            return row;
        } else {
            const T* scalars = reinterpret_cast<const T*>(global(base) + i32(corner) + j * i64(step));
            PixelRow<T, C, TAPS> row;
#pragma unroll
            for (int i = 0; i < TAPS; ++i) row.pixels[i] = Pixels<T, C>::load(scalars + i * C, true);
            return row;
        }
    }
};
