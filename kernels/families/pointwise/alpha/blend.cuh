// One pixel's compositing. The Rust twin explains the arithmetic.
#pragma once

#include <declared/pointwise/alpha.cuh>

#include "../scale.cuh"

template <class T>
struct Blend {
    static constexpr bool SIGNED = std::is_signed_v<T>;
    static constexpr int BITS = 8 * sizeof(T) - SIGNED;
    // Alphas and weights, and their products.
    using W = std::conditional_t<sizeof(T) < 4, std::conditional_t<SIGNED, i32, u32>, std::conditional_t<SIGNED, i64, u64>>;
    using U = std::conditional_t<!SIGNED || sizeof(T) == 1, W, std::conditional_t<sizeof(T) == 2, i64, __int128>>;
    static constexpr W ONE = W(1) << BITS, HALF = ONE / 2 - 1, MAX = ONE - 1;
    static constexpr W NEARLY_ONE = ONE - (BITS == 16 ? 128 : BITS == 15 ? 32 : BITS == 32 ? 1024 : BITS == 31 ? 256 : 1);

    const BlendRule rule;
    W first_alpha, second_alpha, first_weight, second_weight, alpha;

    static DEVICE W widen(W alpha) { return alpha + (alpha >= NEARLY_ONE) - (SIGNED && alpha <= -NEARLY_ONE); }

    static DEVICE W share(Share kind, W other) {
        const W outside = sizeof(T) < 4 ? ONE - other : SIGNED || other <= MAX ? MAX - other : 0;
        return kind == Share::None ? 0 : kind == Share::All ? ONE : kind == Share::Inside ? other : outside;
    }

    static DEVICE W times(W alpha, W share) { return sizeof(T) > 1 && !SIGNED && alpha == ONE ? share : W((U(alpha) * share + HALF) >> BITS); }

    static DEVICE W round(U product) {
        if constexpr (SIGNED) return W((product + (product < 0 ? -HALF : HALF)) >> BITS);
        else return (product + HALF) >> BITS;
    }

    DEVICE Blend(BlendRule rule, T a, T b) : rule(rule), first_alpha(widen(a)), second_alpha(widen(b)) {
        const W first_share = share(rule.first, second_alpha), second_share = share(rule.second, first_alpha);
        const W first = times(first_alpha, first_share), second = times(second_alpha, second_share);
        alpha = rule.operation == Composite::First ? W(a) : W(saturate_wide<T>(first + second));
        first_weight = rule.premultiplied || rule.in_steps ? first_share : first;
        second_weight = rule.premultiplied ? second_share : second;
    }

    DEVICE T colour(T a, T b) const {
        const U first = U(rule.in_steps ? round(U(W(a)) * first_alpha) : W(a)) * first_weight, second = U(W(b)) * second_weight;
        const auto alone = [&](Share share, W colour, U product) { return SIGNED && rule.premultiplied && share == Share::All ? colour : round(product); };
        const W sum = rule.rounds_once ? round(first + second) : alone(rule.first, a, first) + alone(rule.second, b, second);
        return saturate_wide<T>(sum);
    }
};

template <>
struct Blend<f32> {
    const BlendRule rule;
    f32 first_weight, second_weight, alpha;

    static DEVICE f32 share(Share kind, f32 other) { return kind == Share::All ? 1 : kind == Share::Inside ? other : 1 - other; }

    DEVICE bool has_second() const { return rule.second != Share::None; }

    DEVICE Blend(BlendRule rule, f32 a, f32 b) : rule(rule) {
        const f32 first_share = share(rule.first, b), second_share = share(rule.second, a);
        const f32 sum = has_second() ? fmaf(b, second_share, a * first_share) : a * first_share;
        alpha = rule.operation == Composite::First ? a : sum > 1 ? 1 : sum;
        first_weight = rule.premultiplied ? first_share : a * first_share;
        second_weight = rule.premultiplied ? second_share : b * second_share;
    }

    DEVICE f32 colour(f32 a, f32 b) const { return has_second() ? fmaf(a, first_weight, b * second_weight) : a * first_weight; }
};

template <class T>
DEVICE T element_from(u32 bits) {
    if constexpr (is_integer<T>) return T(bits);
    else return bit_cast<f32>(bits);
}

// Twin of `BlendRule::new`.
template <class T>
DEVICE constexpr BlendRule rule_of(Composite operation, bool premultiplied) {
    constexpr bool SIGNED = std::is_signed_v<T>;
    const bool atop = operation == Composite::Atop, exclusive = operation == Composite::Xor;
    const Share first = operation == Composite::In || atop ? Share::Inside : operation == Composite::Out || exclusive ? Share::Outside : Share::All;
    const Share second = operation == Composite::Over || atop || exclusive ? Share::Outside : operation == Composite::Plus ? Share::All : Share::None;
    const bool rounds_once = premultiplied ? SIGNED && exclusive : SIGNED || atop || exclusive;
    return {operation, first, second, premultiplied, rounds_once, !premultiplied && !SIGNED && atop && sizeof(T) < 4};
}

// Each operator on integers gets code of its own, in which `use` sees a constant.
template <class T>
DEVICE void with_rule(const BlendRule& rule, auto use) {
    if constexpr (is_integer<T>) {
        const auto among = [&](bool premultiplied, auto... operations) {
            if (!((rule.operation == operations && (use(rule_of<T>(operations, premultiplied)), true)) || ...)) use(rule_of<T>(Composite::First, premultiplied));
        };
        const auto with = [&](bool premultiplied) { among(premultiplied, Composite::Over, Composite::In, Composite::Out, Composite::Atop, Composite::Xor, Composite::Plus); };
        if (rule.premultiplied) with(true);
        else with(false);
    } else {
        use(rule);
    }
}
