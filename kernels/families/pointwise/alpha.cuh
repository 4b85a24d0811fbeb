// Twin of core's ops/alpha/blend.rs, which explains the arithmetic.
#pragma once

#include "scale.cuh"

template <class T>
struct Blend {
    static constexpr bool SIGNED = std::is_signed_v<T>;
    static constexpr int BITS = 8 * sizeof(T) - SIGNED;
    // Alphas and weights, and their products.
    using W = std::conditional_t<sizeof(T) < 4, std::conditional_t<SIGNED, i32, u32>, std::conditional_t<SIGNED, i64, u64>>;
    using U = std::conditional_t<!SIGNED || sizeof(T) == 1, W, std::conditional_t<sizeof(T) == 2, i64, __int128>>;
    static constexpr W ONE = W(1) << BITS, HALF = ONE / 2 - 1, MAX = ONE - 1;
    static constexpr W NEARLY_ONE = ONE - (BITS == 16 ? 128 : BITS == 15 ? 32 : BITS == 32 ? 1024 : BITS == 31 ? 256 : 1);

    const u32 mode;
    W first_alpha, second_alpha, first_weight, second_weight, alpha;

    static DEVICE W widen(W alpha) { return alpha + (alpha >= NEARLY_ONE) - (SIGNED && alpha <= -NEARLY_ONE); }

    static DEVICE W share(u32 kind, W other) {
        const W outside = sizeof(T) < 4 ? ONE - other : SIGNED || other <= MAX ? MAX - other : 0;
        return kind == SHARE_NONE ? 0 : kind == SHARE_ALL ? ONE : kind == SHARE_INSIDE ? other : outside;
    }

    static DEVICE W times(W alpha, W share) { return sizeof(T) > 1 && !SIGNED && alpha == ONE ? share : W((U(alpha) * share + HALF) >> BITS); }

    static DEVICE W round(U product) {
        if constexpr (SIGNED) return W((product + (product < 0 ? -HALF : HALF)) >> BITS);
        else return (product + HALF) >> BITS;
    }

    DEVICE Blend(u32 mode, T a, T b) : mode(mode), first_alpha(widen(a)), second_alpha(widen(b)) {
        const W first_share = share(mode & 3, second_alpha), second_share = share(mode >> 2 & 3, first_alpha);
        const W first = times(first_alpha, first_share), second = times(second_alpha, second_share);
        alpha = mode & ALPHA_KEEP_FIRST ? W(a) : W(saturate_wide<T>(first + second));
        first_weight = mode & (ALPHA_PREMULTIPLIED | ALPHA_IN_STEPS) ? first_share : first;
        second_weight = mode & ALPHA_PREMULTIPLIED ? second_share : second;
    }

    DEVICE T colour(T a, T b) const {
        const U first = U(mode & ALPHA_IN_STEPS ? round(U(W(a)) * first_alpha) : W(a)) * first_weight, second = U(W(b)) * second_weight;
        const auto alone = [&](u32 share, W colour, U product) { return SIGNED && mode & ALPHA_PREMULTIPLIED && (share & 3) == SHARE_ALL ? colour : round(product); };
        const W sum = mode & ALPHA_ROUND_ONCE ? round(first + second) : alone(mode, a, first) + alone(mode >> 2, b, second);
        return saturate_wide<T>(sum);
    }
};

template <>
struct Blend<f32> {
    const u32 mode;
    f32 first_weight, second_weight, alpha;

    static DEVICE f32 share(u32 kind, f32 other) { return kind == SHARE_ALL ? 1 : kind == SHARE_INSIDE ? other : 1 - other; }

    DEVICE bool has_second() const { return (mode >> 2 & 3) != SHARE_NONE; }

    DEVICE Blend(u32 mode, f32 a, f32 b) : mode(mode) {
        const f32 first_share = share(mode & 3, b), second_share = share(mode >> 2 & 3, a);
        const f32 sum = has_second() ? fmaf(b, second_share, a * first_share) : a * first_share;
        alpha = mode & ALPHA_KEEP_FIRST ? a : sum > 1 ? 1 : sum;
        first_weight = mode & ALPHA_PREMULTIPLIED ? first_share : a * first_share;
        second_weight = mode & ALPHA_PREMULTIPLIED ? second_share : b * second_share;
    }

    DEVICE f32 colour(f32 a, f32 b) const { return has_second() ? fmaf(a, first_weight, b * second_weight) : a * first_weight; }
};

template <class T>
DEVICE T element_from(u32 bits) {
    if constexpr (is_integer<T>) return T(bits);
    else return bit_cast<f32>(bits);
}

// Each operator on integers gets code of its own, in which `use` sees a constant. The flags are those of the host's `mode`.
template <class T>
DEVICE void with_mode(u32 mode, auto use) {
    if constexpr (is_integer<T>) {
        constexpr bool SIGNED = std::is_signed_v<T>;
        constexpr u32 OVER = SHARE_ALL | SHARE_OUTSIDE << 2, IN = SHARE_INSIDE, OUT = SHARE_OUTSIDE, PLUS = SHARE_ALL | SHARE_ALL << 2;
        constexpr u32 ATOP = SHARE_INSIDE | SHARE_OUTSIDE << 2, XOR = SHARE_OUTSIDE | SHARE_OUTSIDE << 2;
        constexpr u32 ONCE = SIGNED ? ALPHA_ROUND_ONCE : 0, IN_STEPS = !SIGNED && sizeof(T) < 4 ? ALPHA_IN_STEPS : 0;
        const auto among = [&](u32 flags, auto... modes) { return ((mode == (flags | modes) && (use(flags | modes), true)) || ...); };
        if (among(ONCE, OVER, IN, OUT, PLUS, SHARE_ALL | ALPHA_KEEP_FIRST) || among(ALPHA_ROUND_ONCE, ATOP | IN_STEPS, XOR) ||
            among(ALPHA_PREMULTIPLIED, OVER, IN, OUT, PLUS, ATOP, XOR | ONCE))
            return;
    }
    use(mode);
}

template <class T, int C>
struct AlphaComp {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        with_mode<T>(args.mode, [&](u32 mode) {
            apply([&](Vec<T, C> a, Vec<T, C> b) {
                const Blend<T> blend(mode, a[C - 1], b[C - 1]);
#pragma unroll
                for (int c = 0; c < C - 1; ++c) a[c] = blend.colour(a[c], b[c]);
                a[C - 1] = T(blend.alpha);
                return a;
            });
        });
    }
};

template <class T>
struct AlphaCompConstant {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        with_mode<T>(args.mode, [&](u32 mode) {
            const Blend<T> blend(mode, element_from<T>(args.elements[0]), element_from<T>(args.elements[1]));
            apply([&](T a, T b) { return blend.colour(a, b); });
        });
    }
};

template <class T>
struct SetAlpha {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        const T alpha = element_from<T>(args.elements[0]);
        const Blend<T> blend(SHARE_ALL, alpha, 0);
        apply([&](Vec<T, 4> x) { return Vec<T, 4>{{blend.colour(x[0], 0), blend.colour(x[1], 0), blend.colour(x[2], 0), alpha}}; });
    }
};
