//! Matrices on bytes, written once for a float and for vectors of them.
//!
//! They stay in floats because no integer formula gives their results. A sum such as 0.299 R + 0.587 G + 0.114 B lands on
//! a whole number for one colour in a thousand, and then the floats' roundings decide which way it is truncated.

use fearless_simd::prelude::*;

use crate::sample::lacks_fma;

/// From three components to `K`, which must stay below 2^31.
pub trait Formula<const K: usize>: Copy {
    fn at<V: Real>(self, pixel: [V; 3]) -> [V; K];
}

/// The same from luma and chroma. What depends on chroma alone is shared.
pub trait Decode: Copy {
    fn of<V: Real>(self, yuv: [V; 3]) -> [V; 3];
}

impl<D: Decode> Formula<3> for D {
    #[inline(always)]
    fn at<V: Real>(self, pixel: [V; 3]) -> [V; 3] {
        self.of(pixel)
    }
}

/// A float, or a vector of them, so that one function serves both.
pub trait Real: Copy {
    fn constant(self, value: f32) -> Self;
    fn less(self, value: f32) -> Self;
    fn plus(self, value: f32) -> Self;
    fn times(self, factor: f32) -> Self;
    fn minus(self, other: Self) -> Self;
    /// With one rounding.
    fn times_plus(self, factor: f32, addend: Self) -> Self;
}

impl Real for f32 {
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn less(self, value: f32) -> Self {
        self - value
    }

    #[inline(always)]
    fn plus(self, value: f32) -> Self {
        self + value
    }

    #[inline(always)]
    fn times(self, factor: f32) -> Self {
        self * factor
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        self - other
    }

    #[inline(always)]
    fn times_plus(self, factor: f32, addend: Self) -> Self {
        self.mul_add(factor, addend)
    }
}

/// Each step takes all `N`, since the processor overlaps neighbouring instructions best. Unless it `FUSES`, a product is
/// rounded before it is added.
#[derive(Clone, Copy)]
struct Vectors<S: Simd, const N: usize, const FUSES: bool>(S, [S::f32s; N]);

impl<S: Simd, const N: usize, const FUSES: bool> Vectors<S, N, FUSES> {
    #[inline(always)]
    fn of(simd: S, words: [S::i32s; N]) -> Self {
        Self(simd, [SimdBase::splat(simd, 0.0); N]).each(
            #[inline(always)]
            |i| words[i].to_float(),
        )
    }

    #[inline(always)]
    fn each(mut self, vector: impl Fn(usize) -> S::f32s) -> Self {
        for i in 0..N {
            self.1[i] = vector(i);
        }
        self
    }

    #[inline(always)]
    fn truncated(&self) -> [S::i32s; N] {
        let mut words = [SimdBase::splat(self.0, 0); N];
        for (words, numbers) in words.iter_mut().zip(&self.1) {
            *words = numbers.to_int();
        }
        words
    }
}

impl<S: Simd, const N: usize, const FUSES: bool> Real for Vectors<S, N, FUSES> {
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self(self.0, [SimdBase::splat(self.0, value); N])
    }

    #[inline(always)]
    fn less(self, value: f32) -> Self {
        self.each(
            #[inline(always)]
            |i| self.1[i] - value,
        )
    }

    #[inline(always)]
    fn plus(self, value: f32) -> Self {
        self.each(
            #[inline(always)]
            |i| self.1[i] + value,
        )
    }

    #[inline(always)]
    fn times(self, factor: f32) -> Self {
        self.each(
            #[inline(always)]
            |i| self.1[i] * factor,
        )
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        self.each(
            #[inline(always)]
            |i| self.1[i] - other.1[i],
        )
    }

    #[inline(always)]
    fn times_plus(self, factor: f32, addend: Self) -> Self {
        self.each(
            #[inline(always)]
            |i| if FUSES { self.1[i].mul_add_precise(factor, addend.1[i]) } else { self.1[i] * factor + addend.1[i] },
        )
    }
}

/// The most that a number's magnitude can be, and how far apart its fused and unfused values can lie.
#[derive(Clone, Copy)]
struct Bound {
    magnitude: f32,
    error: f32,
}

impl Bound {
    /// Each of the two values moves by half a last place at most.
    #[inline(always)]
    fn rounded(magnitude: f32, error: f32) -> Self {
        Self { magnitude, error: error + magnitude * f32::EPSILON }
    }
}

impl Real for Bound {
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self { magnitude: value.abs(), error: 0.0 }
    }

    #[inline(always)]
    fn less(self, value: f32) -> Self {
        self.plus(value)
    }

    #[inline(always)]
    fn plus(self, value: f32) -> Self {
        self.minus(self.constant(value))
    }

    #[inline(always)]
    fn times(self, factor: f32) -> Self {
        Self::rounded(self.magnitude * factor.abs(), self.error * factor.abs())
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        Self::rounded(self.magnitude + other.magnitude, self.error + other.error)
    }

    #[inline(always)]
    fn times_plus(self, factor: f32, addend: Self) -> Self {
        self.times(factor).minus(addend)
    }
}

/// A formula at a level.
#[derive(Clone, Copy)]
pub struct Evaluator<S, F, const K: usize> {
    pub simd: S,
    formula: F,
    /// How near each result's unfused value must be to a whole number for the fused one to be on its other side.
    margins: [f32; K],
}

impl<S: Simd, F: Formula<K>, const K: usize> Evaluator<S, F, K> {
    #[inline(always)]
    pub fn new(simd: S, formula: F) -> Self {
        let mut margins = [0.0; K];
        for (margin, bound) in margins.iter_mut().zip(formula.at([Bound { magnitude: 255.0, error: 0.0 }; 3])) {
            // Adding the margin rounds too, and so does working it out.
            *margin = 1.5 * Bound::rounded(bound.magnitude, bound.error).error;
        }
        Self { simd, formula, margins }
    }

    /// The truncated results for four vectors of each component's bytes.
    #[inline(always)]
    pub fn at(&self, [a, b, c]: [[S::i32s; 4]; 3]) -> [[S::i32s; 4]; K] {
        let (simd, mut results) = (self.simd, [a; K]);
        if lacks_fma::<S>() {
            for i in 0..4 {
                let own = self.without_fusing([a[i], b[i], c[i]]);
                for (results, own) in results.iter_mut().zip(&own) {
                    results[i] = *own;
                }
            }
            return results;
        }
        let numbers = self.formula.at([Vectors::<S, 4, true>::of(simd, a), Vectors::of(simd, b), Vectors::of(simd, c)]);
        for (results, numbers) in results.iter_mut().zip(&numbers) {
            *results = numbers.truncated();
        }
        results
    }

    /// SSE2 takes dozens of instructions for a fused step, so it does that only where it could change a byte.
    #[inline(always)]
    fn without_fusing(&self, [a, b, c]: [S::i32s; 3]) -> [S::i32s; K] {
        let simd = self.simd;
        let numbers =
            self.formula.at([Vectors::<S, 1, false>::of(simd, [a]), Vectors::of(simd, [b]), Vectors::of(simd, [c])]);
        let (mut results, mut doubts) = ([a; K], S::i32s::splat(simd, 0));
        for c in 0..K {
            let ([low], [high]) =
                (numbers[c].less(self.margins[c]).truncated(), numbers[c].plus(self.margins[c]).truncated());
            (results[c], doubts) = (low, doubts | (low ^ high));
        }
        if doubts.simd_eq(0).all_true() { results } else { self.fusing([a, b, c]) }
    }

    #[cold]
    #[inline(never)]
    fn fusing(&self, components: [S::i32s; 3]) -> [S::i32s; K] {
        let numbers = self.formula.at(components.map(|words| Vectors::<S, 1, true>::of(self.simd, [words])));
        numbers.map(|numbers| numbers.truncated()[0])
    }
}
