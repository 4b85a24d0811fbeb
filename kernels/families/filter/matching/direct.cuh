// Scores a window of reals by summing its terms one after another. Twin of direct.rs.
#pragma once

#include "score.cuh"

template <class A>
DEVICE bool holds_digits(A energy) { return sizeof(A) == 8 || (energy >= A(0x1p-100) && energy <= A(0x1p120)); }

// One channel of a template. Its taps are its pixels less the pivot.
template <class A>
struct Pattern {
    A pivot, sum, norm;
    bool is_sound;

    // `each(take)` gives `take` the pixels, column by column.
    static DEVICE Pattern of(MatchMeasure measure, A first, A count, auto each) {
        const bool centres = measure == MatchMeasure::CentredCorrelation;
        A pivot = 0, sum = 0, squares = 0;
        bool is_blank = true;
        if (centres) {
            each([&](A pixel) { pivot += pixel - first; });
            pivot = first + pivot / count;
        }
        each([&](A pixel) {
            const A tap = pixel - pivot;
            sum += tap, squares = fma(tap, tap, squares), is_blank &= tap == 0;
        });
        const A energy = centres ? squares - sum * (sum / count) : squares;
        return {pivot, sum, sqrt(energy), is_blank || holds_digits(energy)};
    }
};

template <class A>
DEVICE A median_of(A a, A b, A c) { return max(min(a, b), min(max(a, b), c)); }

template <class A>
struct WindowSums {
    A pivot, products, sum, squares;

    DEVICE void add(MatchMeasure measure, bool normalizes, A value, A tap) {
        if (measure == MatchMeasure::CentredCorrelation) value -= pivot, sum += value;
        if (measure == MatchMeasure::SquaredDistance) products = fma(value - tap, value - tap, products);
        else products = fma(value, tap, products);
        if (normalizes) squares = fma(value, value, squares);
    }

    // NaN if `A` is too narrow for this window.
    DEVICE A score(MatchMeasure measure, bool normalizes, const Pattern<A>& pattern, A share) const {
        const bool centres = measure == MatchMeasure::CentredCorrelation;
        const A mean = sum * share, total = centres ? products - mean * pattern.sum : products, energy = centres ? squares - sum * mean : squares;
        if (!normalizes) return total;
        const bool is_blank = squares == 0 && (total == 0 || measure == MatchMeasure::SquaredDistance);
        const bool is_sound = pattern.is_sound && (is_blank || (holds_digits(energy) && energy * A(GREATEST_CANCELLATION) >= squares));
        return sizeof(A) == 8 || is_sound ? normalized(measure, total, sqrt(energy) * pattern.norm) : A(NAN);
    }
};

// In f64, from global memory. It is for the few windows that the fast ways cannot vouch for.
template <class T>
static __device__ __noinline__ f64 score_alone(const WindowParams& params, const MatchTerms& terms, i32 x, i32 y, i32 channel) {
    const i32 width = params.x.window, height = params.y.window;
    TapPlane pixels = terms.pattern;
    pixels.data += channel * sizeof(T);
    const auto pattern = Pattern<f64>::of(terms.measure, tap_in<T>(pixels, 0, 0), width * height, [&](auto take) {
        for (i32 i = 0; i < width; ++i) {
#pragma unroll 4
            for (i32 j = 0; j < height; ++j) take(tap_in<T>(pixels, i, j));
        }
    });
    const auto column_at = [&](i32 i) { return SourceColumn<T>(params, (x + i) * channel_count(params) + channel); };
    const auto at = [&](i32 i, i32 j) { return f64(element_in(params, column_at(i), y + j)); };
    WindowSums<f64> sums = {median_of(at(0, 0), at(width / 2, height / 2), at(width - 1, height - 1)), 0, 0, 0};
    for (i32 i = 0; i < width; ++i) {
        const SourceColumn<T> column = column_at(i);
#pragma unroll 4
        for (i32 j = 0; j < height; ++j) sums.add(terms.measure, true, element_in(params, column, y + j), tap_in<T>(pixels, i, j) - pattern.pivot);
    }
    return sums.score(terms.measure, terms.normalizes, pattern, 1.0 / (width * height));
}
