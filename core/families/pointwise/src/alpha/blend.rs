//! One pixel's compositing. Each image has a share, which depends on the other's alpha. Its weight is
//! that share times its own alpha, or the share alone if its colours are premultiplied.
//!
//! Integers are fixed point. An alpha near the maximum counts one more, so that the maximum is exactly one.

use oxpp_base::numeric::Scalar;

use super::rule::{BlendRule, Share};

pub trait Blendable: Scalar {
    fn blend(rule: BlendRule, first_alpha: Self, second_alpha: Self) -> impl Blend<Self>;
}

pub trait Blend<T> {
    fn alpha(&self) -> T;
    fn colour(&self, first: T, second: T) -> T;
}

struct Weights<W> {
    rule: BlendRule,
    first_alpha: W,
    first: W,
    second: W,
    alpha: W,
}

/// Without a branch, which would keep the loop from being vectorised.
#[inline(always)]
fn pick<W>(condition: bool, yes: W, no: W) -> W {
    std::hint::select_unpredictable(condition, yes, no)
}

#[inline(always)]
fn share<W>(kind: Share, [none, all, inside, outside]: [W; 4]) -> W {
    pick(
        (kind as u32) < Share::Inside as u32,
        pick(kind == Share::None, none, all),
        pick(kind == Share::Inside, inside, outside),
    )
}

macro_rules! integers {
    ($($type:ty: in $wide:ty, nearly one within $gap:literal;)*) => {$(
        const _: () = {
            const SIGNED: bool = <$type>::MIN != 0;
            const MAX: $wide = <$type>::MAX as $wide;
            const ONE: $wide = MAX + 1;
            const BITS: u32 = ONE.ilog2();
            const HALF: $wide = ONE / 2 - 1;

            #[inline(always)]
            fn widen(alpha: $type) -> $wide {
                let (alpha, nearly_one) = (alpha as $wide, ONE - $gap);
                alpha + <$wide>::from(alpha >= nearly_one) - <$wide>::from(SIGNED && alpha <= nearly_one.wrapping_neg())
            }

            /// One times one would overflow an unsigned product.
            #[inline(always)]
            fn times(alpha: $wide, share: $wide) -> $wide {
                let product = alpha.wrapping_mul(share).wrapping_add(HALF) >> BITS;
                pick(!SIGNED && BITS > 8 && alpha == ONE, share, product)
            }

            #[inline(always)]
            fn round(product: $wide) -> $wide {
                let is_negative = SIGNED && product.leading_zeros() == 0;
                pick(is_negative, product.wrapping_sub(HALF), product.wrapping_add(HALF)) >> BITS
            }

            impl Blendable for $type {
                #[inline(always)]
                fn blend(rule: BlendRule, a: Self, b: Self) -> impl Blend<Self> {
                    let (first_alpha, second_alpha) = (widen(a), widen(b));
                    let outside = |other: $wide| if BITS <= 16 { ONE - other } else { MAX.saturating_sub(other) };
                    let first_share = share(rule.first, [0, ONE, second_alpha, outside(second_alpha)]);
                    let second_share = share(rule.second, [0, ONE, first_alpha, outside(first_alpha)]);
                    let (first, second) = (times(first_alpha, first_share), times(second_alpha, second_share));
                    let sum = (first + second).clamp(<$type>::MIN as $wide, MAX);
                    Weights {
                        rule,
                        first_alpha,
                        first: pick(rule.premultiplied | rule.in_steps, first_share, first),
                        second: pick(rule.premultiplied, second_share, second),
                        alpha: pick(rule.keeps_first_alpha(), a as $wide, sum),
                    }
                }
            }

            impl Blend<$type> for Weights<$wide> {
                #[inline(always)]
                fn alpha(&self) -> $type {
                    self.alpha as $type
                }

                #[inline(always)]
                fn colour(&self, a: $type, b: $type) -> $type {
                    let a = a as $wide;
                    let a = pick(self.rule.in_steps, round(a.wrapping_mul(self.first_alpha)), a);
                    let (first, second) = (a.wrapping_mul(self.first), (b as $wide).wrapping_mul(self.second));
                    // Rounding would take one from a negative colour that is to be added as it is.
                    let whole = |share: Share| SIGNED && self.rule.premultiplied && share == Share::All;
                    let alone = |share, colour: $wide, product: $wide| pick(whole(share), colour, round(product));
                    let apart = alone(self.rule.first, a, first) + alone(self.rule.second, b as $wide, second);
                    let sum = pick(self.rule.rounds_once, round(first.wrapping_add(second)), apart);
                    sum.clamp(<$type>::MIN as $wide, MAX) as $type
                }
            }
        };
    )*};
}

// A negative alpha leaves a share of up to two, which the signed types' products need room for.
integers! {
    u8: in u32, nearly one within 1;
    i8: in i32, nearly one within 1;
    u16: in u32, nearly one within 128;
    i16: in i64, nearly one within 32;
    u32: in u64, nearly one within 1024;
    i32: in i128, nearly one within 256;
}

/// A second image without a share is left out, since zero times infinity would be NaN.
#[inline(always)]
fn weighted_sum(rule: BlendRule, fused: (f32, f32), alone: f32, addend: f32) -> f32 {
    pick(rule.second == Share::None, alone, fused.0.mul_add(fused.1, addend))
}

impl Blendable for f32 {
    #[inline(always)]
    fn blend(rule: BlendRule, a: f32, b: f32) -> impl Blend<f32> {
        let (first_share, second_share) =
            (share(rule.first, [0.0, 1.0, b, 1.0 - b]), share(rule.second, [0.0, 1.0, a, 1.0 - a]));
        let sum = weighted_sum(rule, (b, second_share), a * first_share, a * first_share);
        let premultiplied = rule.premultiplied;
        Weights {
            rule,
            first_alpha: a,
            first: pick(premultiplied, first_share, a * first_share),
            second: pick(premultiplied, second_share, b * second_share),
            alpha: pick(rule.keeps_first_alpha(), a, pick(sum > 1.0, 1.0, sum)),
        }
    }
}

impl Blend<f32> for Weights<f32> {
    #[inline(always)]
    fn alpha(&self) -> f32 {
        self.alpha
    }

    #[inline(always)]
    fn colour(&self, a: f32, b: f32) -> f32 {
        weighted_sum(self.rule, (a, self.first), a * self.first, b * self.second)
    }
}
