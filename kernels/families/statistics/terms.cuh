// The types in which elements are summed. Twin of terms.rs.
#pragma once

#include <base/common.cuh>

// Types that hold a thread's sum of values, its sum of squares, and a block's sum of either.
template <class T>
using Linear = std::conditional_t<!std::is_integral_v<T>, f64, std::conditional_t<sizeof(T) < 4, i32, i64>>;
template <class T>
using Quadratic = std::conditional_t<sizeof(T) == 2, i64, Linear<T>>;
template <class T>
using Summed = std::conditional_t<std::is_integral_v<T>, i64, f64>;

// Products of f32s are exact in an f64, and fusing only helps the rest.
template <class Sum, class Factor>
DEVICE void add_product(Sum& sum, Factor a, Factor b) {
    if constexpr (std::is_integral_v<Sum>) sum += Sum(a) * b;
    else sum = fma(f64(a), f64(b), sum);
}

// An i32 goes into the last bits of a large f64, which is faster than converting it.
template <class T>
DEVICE f64 to_f64(T value) {
    if constexpr (std::is_same_v<T, i32>) return __hiloint2double(0x43300000, value ^ 0x80000000) - 0x1.000008p52;
    else return value;
}

// An integer of up to 16 bits goes into the last bits of a large float, which is faster than converting it.
template <class T>
DEVICE f32 as_f32(T value) {
    constexpr f32 SHIFTER = 0x1.8p23f;
    if constexpr (std::is_integral_v<T>) return __int_as_float(__float_as_int(SHIFTER) + value) - SHIFTER;
    else return value;
}
