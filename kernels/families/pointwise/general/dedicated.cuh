// The formulas and types that are common enough for a kernel of their own.
#pragma once

#include <base/reciprocal.cuh>

#include "../packed.cuh"
#include "formula.cuh"

template <class D>
DEVICE void apply_to(auto& apply, auto function) {
    if constexpr (is_integer<D>) apply.saturating([&](auto... x) { return __float2int_rn(function(to_f32(x)...)); });
    else apply([&](auto... x) { return function(to_f32(x)...); });
}

template <class S, class D>
struct Scaled {
    static DEVICE void run(const FormulaTerms& terms, auto& apply) {
        apply_to<D>(apply, [&](f32 x) { return fmaf(x, number<f32>(terms, 0), number<f32>(terms, 1)); });
    }
};

// Bytes from bytes, and a second operand of the type B.
template <class B>
struct ByteOperator {
    static DEVICE void run(const FormulaTerms& terms, auto& apply) {
        const f32 p = number<f32>(terms, 0), q = number<f32>(terms, 1), r = number<f32>(terms, 2);
        if (terms.formula == Formula::Product) return apply_to<u8>(apply, [&](f32 a, f32 b) { return p * a * b; });
        if constexpr (is_integer<B>) {
            if (terms.formula == Formula::Weighted) return apply_to<u8>(apply, [&](f32 a, f32 b) { return weighted(a, b, p, q, r); });
        } else {
            const f32 sign = terms.formula == Formula::Sum ? 1 : -1;
            if (terms.formula != Formula::Quotient) return apply_to<u8>(apply, [&](f32 a, f32 b) { return fmaf(b, sign, a); });
        }
        // Any greater factor saturates too.
        const f32 factor = fabsf(p) > 0x1p30f ? copysignf(0x1p30f, p) : p, over_zero = terms.options & ZERO_OVER_ZERO ? 0 : INFINITY;
        const auto quotient = [&](u8 a, B b) {
            if constexpr (is_integer<B>) return b ? Reciprocal(to_f32(b)).times(factor * to_f32(a)) : factor * to_f32(a) * over_zero;
            else return guarded_quotient(p * to_f32(a), b, terms.options);
        };
        if (terms.options & TRUNCATES) apply.saturating([&](u8 a, B b) { return __float2int_rz(quotient(a, b)); });
        else apply.saturating([&](u8 a, B b) { return __float2int_rn(quotient(a, b)); });
    }
};

template <class T>
struct Choose {
    static DEVICE void run(const FormulaTerms& terms, auto& apply) {
        if constexpr (sizeof(T) == 1) {
            const auto everywhere = [&](int index) { return number<u8>(terms, index) * 0x01010101u; };
            const u32 level = everywhere(0), above = everywhere(1), other = everywhere(2);
            const u32 kept_above = terms.options & KEEPS_ABOVE ? ~0u : 0, kept_others = terms.options & KEEPS_OTHERS ? ~0u : 0;
            apply.packed([&](u32 x) {
                return packed_select(packed_less<T>(level, x), packed_select(kept_above, x, above), packed_select(kept_others, x, other));
            });
        } else {
            apply(selection<T>(terms));
        }
    }
};
