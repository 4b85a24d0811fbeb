// Scores a large template from its correlation and the windows' moments. Twin of large.rs and moments.rs.
#pragma once

#include "direct.cuh"

using LargeMatchParams = WindowParamsWith<LargeMatchTerms>;

// The mean of some pixels, and the sum of their squared distances from it.
using Moments = double2;

// A thread joins `window` neighbouring terms of `pixels` each, for a run of outputs along its own line. Those windows
// share their middle, and so a pivot. It stores them transposed, ready for the same along the other axis.
DEVICE void join_run(const WindowParams& params, i32 lines, const WindowAxis& along, f64 pixels, u8* results, auto line_at) {
    const i32 longest = min(along.window, MOMENTS_RUN), row = quotient(blockIdx.x, params.tiles_across);
    const i32 line = (blockIdx.x - row * params.tiles_across.value) * WARP + lane_id();
    const i32 first = (row * (MOMENTS_THREADS / WARP) + warp_id()) * longest, run = min(longest, along.outputs - first);
    if (line >= lines || run <= 0) return;
    const auto term = line_at(line);
    const f64 pivot = term(first + run - 1).x, share = 1.0 / along.window;
    const auto add = [&](double2& sums, Moments moments) {
        const f64 distance = moments.x - pivot;
        sums = {sums.x + distance, sums.y + fma(pixels * distance, distance, moments.y)};
    };
    double2 before = {0, 0}, after = {0, 0};
#pragma unroll 8
    for (i32 i = run - 1; i < along.window; ++i) add(before, term(first + i));
    Many<double2, MOMENTS_RUN> fronts;
#pragma unroll
    for (int r = MOMENTS_RUN - 1; r >= 0; --r) {
        const Moments moments = term(first + min(r, run - 1));
        if (r < run - 1) add(before, moments);
        fronts[r] = before;
    }
    const auto backs = many<MOMENTS_RUN>([&](int r) { return term(first + along.window - 1 + min(r, run - 1)); });
#pragma unroll
    for (int r = 0; r < i32(MOMENTS_RUN); ++r) {
        if (r > 0) add(after, backs[r]);
        const f64 sum = fronts[r].x + after.x, shift = sum * share;
        if (r < run) array_at<Moments>(results)[usize(line) * along.outputs + first + r] = {pivot + shift, fronts[r].y + after.y - pixels * sum * shift};
    }
}

template <class T>
struct ColumnMoments {
    static DEVICE void run(const LargeMatchParams& params) {
        await_previous_kernel();
        join_run(params, params.x.outputs + params.x.window - 1, params.y, 1, params.settings.columns, [&](i32 x) {
            const SourceColumn<T> column(params, x * channel_count(params) + params.settings.fft.channel);
            return [&params, column](i32 y) { return Moments{f64(element_in(params, column, y)), 0}; };
        });
    }
};

struct WindowMoments {
    static DEVICE void run(const LargeMatchParams& params) {
        await_previous_kernel();
        join_run(params, params.y.outputs, params.x, params.y.window, params.settings.windows, [&](i32 y) {
            const Moments* line = array_at<Moments>(params.settings.columns) + y;
            return [line, pitch = params.y.outputs](i32 x) { return line[i64(x) * pitch]; };
        });
    }
};

template <class T>
struct ScoreLarge {
    static DEVICE f32 of_bytes(const MatchTerms& terms, f64 count, f64 product, Moments window, const TapSummary& taps) {
        const f64 sum = rint(count * window.x), squares = rint(window.y + count * window.x * window.x);
        product = rint(product);
        if (terms.measure == MatchMeasure::CentredCorrelation)
            return score_of_bytes(terms, count * product - sum * taps.sum, count * squares - sum * sum, count * taps.squares - taps.sum * taps.sum, count);
        const f64 total = terms.measure == MatchMeasure::Correlation ? product : squares - 2 * product + taps.squares;
        return score_of_bytes(terms, total, squares, taps.squares, count);
    }

    // Gives whether the correlation was precise enough.
    static DEVICE bool of_reals(const LargeMatchParams& params, f64 product, f64 greatest, Moments window, const TapSummary& taps, f64& score) {
        const MatchTerms& terms = params.settings.terms;
        const bool is_flat = window.y == 0 && terms.measure != MatchMeasure::Correlation;
        const f64 count = params.x.window * params.y.window, error = is_flat ? 0 : error_share(params) * greatest;
        const f64 shift = taps.sum / count, mean = taps.pivot + shift, spread = taps.squares - taps.sum * shift;
        const f64 covariance = is_flat ? 0 : product - window.x * taps.sum, gap = window.x - mean;
        f64 total = covariance, energies[2] = {window.y, spread};
        if (terms.measure != MatchMeasure::CentredCorrelation) energies[0] += count * window.x * window.x, energies[1] += count * mean * mean;
        const f64 norms = sqrt(energies[0]) * sqrt(energies[1]);
        f64 scale = norms;
        if (terms.measure == MatchMeasure::Correlation) total = norms == 0 ? 0 : without_noise(product, greatest);
        if (terms.measure == MatchMeasure::SquaredDistance) {
            scale = window.y + spread + count * gap * gap, total = scale - 2 * covariance;
            total = total <= error ? 0 : total;
        }
        score = terms.normalizes ? normalized(terms.measure, total, norms) : total;
        if (isnan(scale)) score = scale;
        return scale == 0 || !(error > params.settings.tolerance * scale);
    }

    static DEVICE void run(const LargeMatchParams& params) {
        await_previous_kernel();
        const LargeMatchTerms& large = params.settings;
        const Correlated output(params);
        if (output.x >= params.x.outputs) return;
        const TapSummary taps = *array_at<TapSummary>(large.fft.summary);
        const f64 product = output.sum(params, large.fft);
        const Moments window = large.windows ? array_at<Moments>(large.windows)[output.index(params)] : Moments{0, 0};
        if constexpr (sizeof(T) == 1) {
            const f32 score = of_bytes(large.terms, params.x.window * params.y.window, product, window, taps);
            if (large.terms.output == ElementType::U8) output.store(params, large.fft, score_as_byte(large.terms, score));
            else output.store(params, large.fft, score);
        } else {
            const Reach reach = output.reach(large.fft);
            const f64 greatest = greatest_sum(reach, taps.magnitude);
            f64 score = without_noise(product, greatest);
            const bool is_certain = large.windows ? of_reals(params, product, greatest, window, taps, score)
                                                  : is_narrow(reach) && isfinite(greatest);
            if (!is_certain) score = score_alone<T>(params, large.terms, output.x, output.y, large.fft.channel);
            output.store(params, large.fft, Real<T>(score));
        }
    }
};
