// Operations on the four bytes or two shorts of a word at once.
#pragma once

#include <base/common.cuh>

template <class T>
constexpr bool is_packable = std::is_integral_v<T> && sizeof(T) < 4;

#define PACKED(name, for_u8, for_u16, for_i16)                            \
    template <class T>                                                    \
    DEVICE u32 name(u32 a, u32 b) {                                       \
        if constexpr (std::is_same_v<T, u8>) return for_u8(a, b);         \
        else if constexpr (std::is_same_v<T, u16>) return for_u16(a, b);  \
        else return for_i16(a, b);                                        \
    }

// Sums and differences saturate. Comparisons give all ones or zero in each lane.
PACKED(packed_add, __vaddus4, __vaddus2, __vaddss2)
PACKED(packed_sub, __vsubus4, __vsubus2, __vsubss2)
PACKED(packed_less, __vcmpltu4, __vcmpltu2, __vcmplts2)
#undef PACKED

// For two f16. Rounding once gives what rounding to f32 and then to f16 does, since f32 has over twice the bits.
#define HALVES(name, instruction)                                                  \
    DEVICE u32 name(u32 a, u32 b) {                                                \
        u32 result;                                                                \
        asm(instruction ".rn.f16x2 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));  \
        return result;                                                             \
    }

HALVES(add_halves, "add")
HALVES(sub_halves, "sub")
HALVES(mul_halves, "mul")
#undef HALVES

DEVICE u32 packed_select(u32 mask, u32 set, u32 clear) { return (set & mask) | (clear & ~mask); }
