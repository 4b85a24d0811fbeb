// Elements whose type is known at run time, and their sums. Twin of reals.rs.
#pragma once

#include <base/compensated.cuh>
#include <declared/base/format.cuh>

// Calls `work<T>()`. Branching outside a loop keeps the loop's loads together.
template <bool TAKES_F64 = true, class Work>
DEVICE void with_element(ElementType element, Work work) {
    if (element == ElementType::U8) work.template operator()<u8>();
    else if (element == ElementType::F32) work.template operator()<f32>();
    else if (element == ElementType::U16) work.template operator()<u16>();
    else if (element == ElementType::I16) work.template operator()<i16>();
    else if (element == ElementType::I8) work.template operator()<i8>();
    else if (element == ElementType::I32) work.template operator()<i32>();
    else if constexpr (TAKES_F64) work.template operator()<f64>();
}

// A sum of f32s in two, which spares f64 where that is slow.
struct PairSum {
    Compensated sum;

    PairSum() = default;
    DEVICE PairSum(f32 value) : sum{value} {}
    DEVICE void operator+=(const PairSum& other) { sum = sum + other.sum; }
    DEVICE explicit operator f64() const { return sum.widened(); }
};

// A long sum needs this now and then.
template <class Sum>
DEVICE void settle(Sum& total) {
    if constexpr (std::is_same_v<Sum, PairSum>) total.sum = total.sum.normalised();
}

// Calls `add_up<Sum>()`, which fills `totals`. Integers are summed as `Whole`. A pair has only f32's range, and loses an
// infinity, so then the sums are made again.
template <class T, class Whole, int N, class AddUp>
DEVICE void with_sum_type(const f64 (&totals)[N], AddUp add_up) {
    if constexpr (std::is_same_v<T, f32>) {
        add_up.template operator()<PairSum>();
        bool are_finite = true;
#pragma unroll
        for (const f64 total : totals) are_finite &= (__double2hiint(total) & 0x7ff00000) != 0x7ff00000;
        if (are_finite) return;
    }
    add_up.template operator()<std::conditional_t<std::is_integral_v<T>, Whole, f64>>();
}
