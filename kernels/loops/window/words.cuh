// Scalars packed in words: taking them apart, comparing them, and putting results together.
#pragma once

#include <base/common.cuh>
#include <declared/loops/window.cuh>

// Scalars in a word.
template <class T>
constexpr int PACK = sizeof(T) < 4 ? 4 / sizeof(T) : 1;

template <int BYTES>
using Bits = std::conditional_t<BYTES == 1, u8, std::conditional_t<BYTES == 2, u16, std::conditional_t<BYTES == 4, u32, u64>>>;

template <class T>
using Word = Bits<PACK<T> * sizeof(T)>;

// The narrowest float that holds every element.
template <class T>
using Real = std::conditional_t<sizeof(T) == 8 || std::is_same_v<T, i32>, f64, f32>;

// An array that can be returned.
template <class T, int N>
struct Many {
    T at[N > 0 ? N : 1];

    DEVICE T& operator[](int i) { return at[i]; }
    DEVICE const T& operator[](int i) const { return at[i]; }
};

template <int N, class Make>
DEVICE auto many(Make make) {
    Many<decltype(make(0)), N> values{};
#pragma unroll
    for (int i = 0; i < N; ++i) values[i] = make(i);
    return values;
}

template <class T>
DEVICE i32 integer_at(u32 word, int i) {
    if constexpr (std::is_same_v<T, u8>) return __byte_perm(word, 0, 0x4440 + i);
    else return T(word >> 8 * sizeof(T) * i);
}

// Narrow integers go into the last bits of 2^23, since conversions have an eighth of the adders' rate.
template <class T>
DEVICE Real<T> real_at(Word<T> word, int i) {
    if constexpr (std::is_same_v<T, f16>) {
        return saturate_cast<f32>(bit_cast<f16>(u16(word >> 16 * i)));
    } else if constexpr (sizeof(T) >= 4) {
        return bit_cast<T>(word);
    } else {
        constexpr u32 SIGNS = !std::is_signed_v<T> ? 0 : sizeof(T) == 1 ? 0x80808080 : 0x80008000;
        const u32 bits = __byte_perm(word ^ SIGNS, 0x4b000000, sizeof(T) == 1 ? 0x7440 + i : 0x7410 + 0x22 * i);
        return __uint_as_float(bits) - (0x1p23f + Bits<sizeof(T)>(SIGNS));
    }
}

// Saturates integers to `D`, and packs them.
template <class D, int N>
DEVICE Bits<N * sizeof(D)> pack(const Many<i32, N>& values) {
    u32 word = 0;
    if constexpr (sizeof(D) == 4) {
        word = values[0];
    } else if constexpr (N * sizeof(D) == 8) {
        return pack<D>(Many<i32, 2>{values[0], values[1]}) | u64(pack<D>(Many<i32, 2>{values[2], values[3]})) << 32;
    } else if constexpr (std::is_same_v<D, u16>) {
        asm("cvt.pack.sat.u16.s32 %0, %1, %2;" : "=r"(word) : "r"(values[1]), "r"(values[0]));
    } else if constexpr (std::is_same_v<D, i16>) {
        asm("cvt.pack.sat.s16.s32 %0, %1, %2;" : "=r"(word) : "r"(values[1]), "r"(values[0]));
    } else if constexpr (std::is_same_v<D, u8>) {
        asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;" : "=r"(word) : "r"(values[3]), "r"(values[2]));
        asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(values[1]), "r"(values[0]), "r"(word));
    } else {
        asm("cvt.pack.sat.s8.s32.b32 %0, %1, %2, 0;" : "=r"(word) : "r"(values[3]), "r"(values[2]));
        asm("cvt.pack.sat.s8.s32.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(values[1]), "r"(values[0]), "r"(word));
    }
    return word;
}

// The same from floats, which an integer `D` truncates.
template <class D, class A, int N>
    requires std::is_floating_point_v<A>
DEVICE Bits<N * sizeof(D)> pack(const Many<A, N>& values) {
    if constexpr (std::is_integral_v<D>) return pack<D>(many<N>([&](int i) { return sizeof(A) == 8 ? __double2int_rz(values[i]) : __float2int_rz(values[i]); }));
    else return bit_cast<Bits<N * sizeof(D)>>(many<N>([&](int i) { return saturate_cast<D>(values[i]); }));
}

// One result, truncated and saturated if `D` is an integer.
template <class D>
DEVICE D truncated(f32 value) {
    if constexpr (std::is_integral_v<D>) return saturate_cast<D>(__float2int_rz(value));
    else return value;
}

// A word's scalars in units that the GPU compares in one step: pairs of 16 bits, or whole words.
// Bytes ride in the high halves of two such pairs, where what lies below them does no harm.
template <class T>
struct Ordered {
    using Unit = std::conditional_t<std::is_floating_point_v<T>, T, u32>;
    static constexpr int UNITS = sizeof(T) == 1 ? 2 : 1;
    using Units = Many<Unit, UNITS>;

    static DEVICE Unit least() {
        if constexpr (std::is_floating_point_v<T>) return -INFINITY;
        else return 0;
    }

    // Floats pass over a NaN.
    static DEVICE Unit larger(Unit a, Unit b) {
        if constexpr (sizeof(T) < 4) return __vmaxu2(a, b);
        else return max(a, b);
    }

    static DEVICE Unit smaller(Unit a, Unit b) {
        if constexpr (sizeof(T) < 4) return __vminu2(a, b);
        else return min(a, b);
    }

    static DEVICE Word<T> flipped(Word<T> word, u32 flip) { return word ^ Word<T>(flip) << (sizeof(T) == 8 ? 32 : 0); }

    static DEVICE Units expand(Word<T> word) {
        if constexpr (UNITS == 2) return {word << 8, word};
        else return {bit_cast<Unit>(word)};
    }

    static DEVICE Word<T> join(const Units& units) {
        if constexpr (UNITS == 2) return __byte_perm(units[0], units[1], 0x7351);
        else return bit_cast<Word<T>>(units[0]);
    }
};
