// The formulas, in each working type. Twin of general/formula.rs.
#pragma once

#include <declared/pointwise/general.cuh>

#include "../exponential.cuh"

template <class W>
DEVICE W number(const FormulaTerms& terms, int index) {
    return *reinterpret_cast<const W*>(terms.numbers + index);
}

template <class W>
DEVICE W weighted(W a, W b, W p, W q, W r) {
    return fma(a, p, b * q) + r;
}

// A zero on either side would take the division's slow branch, and images are full of them.
template <class W>
DEVICE W guarded_quotient(W a, W b, u32 options) {
    const W quotient = (a == 0 ? W(1) : a) / (b == 0 ? W(1) : b);
    if (b == 0) return options & ZERO_OVER_ZERO ? W(0) : a * copysign(W(INFINITY), b);
    return a == 0 && b == b ? a * copysign(W(1), b) : quotient;
}

template <class W>
DEVICE auto selection(const FormulaTerms& terms) {
    const W level = number<W>(terms, 0), above = number<W>(terms, 1), other = number<W>(terms, 2);
    const bool keeps_above = terms.options & KEEPS_ABOVE, keeps_others = terms.options & KEEPS_OTHERS;
    return [=](W x, auto...) { return x > level ? (keeps_above ? x : above) : (keeps_others ? x : other); };
}

template <class W>
DEVICE W whole_power(W x, u32 options, auto times) {
    W power = 1;
#pragma unroll
    for (int bit = 0; bit < EXPONENT_BITS; ++bit) {
        power = options >> bit & 1 ? times(power, x) : power;
        x = times(x, x);
    }
    return power;
}

// In these, `apply(f)` replaces the first operand by f of both.

template <class W>
DEVICE void apply_order(const FormulaTerms& terms, auto apply) {
    switch (terms.formula) {
        case Formula::Min: return apply([](W a, W b) { return b < a || a != a ? b : a; });
        case Formula::Max: return apply([](W a, W b) { return b > a || a != a ? b : a; });
        case Formula::Less: return apply([](W a, W b) { return a < b ? W(255) : W(0); });
        case Formula::LessOrEqual: return apply([](W a, W b) { return a <= b ? W(255) : W(0); });
        case Formula::Equal: return apply([](W a, W b) { return a == b ? W(255) : W(0); });
        case Formula::NotEqual: return apply([](W a, W b) { return a != b ? W(255) : W(0); });
        case Formula::Select: return apply(selection<W>(terms));
        default: return;
    }
}

template <class W>
    requires is_integer<W>
DEVICE void apply_formula(const FormulaTerms& terms, auto apply) {
    constexpr i64 BEYOND = 0xffffffff;
    const i32 p = number<i32>(terms, 0), q = number<i32>(terms, 1), r = number<i32>(terms, 2);
    const auto saturated = [](i64 x) { return saturate_wide<i32>(x); };
    const auto difference = [](i32 a, i32 b) {
        i32 result;
        asm("sub.sat.s32 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));
        return result;
    };
    switch (terms.formula) {
        case Formula::Scaled: return apply([&](i32 a, i32) { return saturated(i64(a) * p + q); });
        case Formula::Weighted: return apply([&](i32 a, i32 b) { return saturated(i64(a) * p + i64(b) * q + r); });
        case Formula::Sum:
            return apply([](i32 a, i32 b) {
                i32 result;
                asm("add.sat.s32 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));
                return result;
            });
        case Formula::Difference: return apply(difference);
        case Formula::Product: return apply([&](i32 a, i32 b) { return saturated(min(max(i64(a) * b, -BEYOND), BEYOND) * p); });
        case Formula::Quotient:
            return apply([&](i32 a, i32 b) {
                if (b == 0) return a == 0 || terms.options & ZERO_OVER_ZERO ? 0 : a < 0 ? INT_MIN : INT_MAX;
                return b == -1 ? difference(0, a) : a / b;
            });
        case Formula::Distance: return apply([](i32 a, i32 b) { return i32(min(__sad(a, b, 0), u32(INT_MAX))); });
        case Formula::And: return apply([](i32 a, i32 b) { return a & b; });
        case Formula::Or: return apply([](i32 a, i32 b) { return a | b; });
        case Formula::Xor: return apply([](i32 a, i32 b) { return a ^ b; });
        case Formula::WholePower:
            return apply([&](i32 x, i32) { return whole_power(x, terms.options, [&](i32 a, i32 b) { return saturated(i64(a) * b); }); });
        default: return apply_order<i32>(terms, apply);
    }
}

template <class W>
    requires(!is_integer<W>)
DEVICE void apply_formula(const FormulaTerms& terms, auto apply) {
    constexpr bool IS_NARROW = sizeof(W) == 4;
    const W p = number<W>(terms, 0), q = number<W>(terms, 1), r = number<W>(terms, 2);
    const u32 options = terms.options;
    const auto base = [&](W x) { return options & OF_MAGNITUDE ? fabs(x) : x; };
    switch (terms.formula) {
        case Formula::Scaled: return apply([&](W a, W) { return fma(a, p, q); });
        case Formula::Weighted: return apply([&](W a, W b) { return weighted(a, b, p, q, r); });
        case Formula::Sum: return apply([](W a, W b) { return a + b; });
        case Formula::Difference: return apply([](W a, W b) { return a - b; });
        case Formula::Product: return apply([&](W a, W b) { return p * a * b; });
        case Formula::Quotient:
            apply([&](W a, W b) { return guarded_quotient(p * a, b, options); });
            if (options & TRUNCATES) apply([](W quotient, W) { return trunc(quotient); });
            return;
        case Formula::Distance: return apply([](W a, W b) { return fabs(a - b); });
        case Formula::Sqrt: return apply([&](W x, W) { return square_root(base(x)); });
        case Formula::Exp:
            if constexpr (IS_NARROW) apply([](W x, W) { return unbounded_exponential(x); });
            return;
        case Formula::Ln:
            if constexpr (IS_NARROW) apply([](W x, W) { return natural_log(x); });
            return;
        case Formula::Power:
            return apply([&](W x, W) {
                W power;
                if constexpr (IS_NARROW) power = unbounded_exponential(p * natural_log(base(x)));
                else power = wide_exp(p * wide_ln(base(x)), false);
                return options & IS_ODD ? copysign(power, x) : power;
            });
        case Formula::WholePower:
            apply([&](W x, W) { return whole_power(x, options, [](W a, W b) { return a * b; }); });
            if (options & INVERTS) apply([](W power, W) { return 1 / power; });
            return;
        default: return apply_order<W>(terms, apply);
    }
}
