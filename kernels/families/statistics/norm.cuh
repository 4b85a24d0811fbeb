// Norms of images and of their differences. Twin of norm.rs.
#pragma once

#include <declared/statistics/norm.cuh>

#include "distance.cuh"
#include "report.cuh"

DEVICE f64 ratio(f64 dividend, f64 divisor, f64 over_zero) {
    return divisor != 0 || isnan(dividend) ? dividend / divisor : dividend == 0 ? 0 : over_zero;
}

// NORM_L1 serves any sums.
template <class Field, int NORM>
struct ReportRatio {
    static DEVICE void run(const WithSettings<BlockTotals, RatioReport>& params) {
        const RatioReport& report = params.settings;
        const auto finish = [&](const auto& total) {
            const auto norm = [&](int i) { return report.takes_roots ? sqrt(f64(total.fields[i])) : f64(total.fields[i]); };
            write_result(report.ratios, ratio(norm(0), norm(1), report.over_zero));
        };
        if constexpr (NORM == NORM_INF) with_total<Peaks<Field, 2>>(params, finish);
        else with_sums<Field, 2>(params, finish);
    }
};

// N norms of kind NORM, of numbers of type Value. Two are reported as their ratio.
template <class Value, class Square, int NORM, int N>
struct Norms {
    using Field = std::conditional_t<NORM == NORM_L2, Square, Value>;
    using Stored = std::conditional_t<NORM == NORM_INF, Field, Summed<Field>>;
    using Report = std::conditional_t<N == 2, ReportRatio<Stored, NORM>,
                                      std::conditional_t<NORM == NORM_INF, ReportPeak<Stored>, ReportSums<Stored, 1, 1>>>;
    Field fields[N] = {};

    DEVICE void include(int i, Value term) {
        if constexpr (NORM == NORM_L2) add_product(fields[i], term, term);
        else if constexpr (NORM == NORM_L1) fields[i] += abs(term);
        else fields[i] = abs(term) > fields[i] ? abs(term) : fields[i];
    }

    DEVICE void take(const auto& slot) {
#pragma unroll
        for (int i = 0; i < N; ++i) fields[i] = slot[i];
    }

    DEVICE auto total() const {
        std::conditional_t<NORM == NORM_INF, Peaks<Stored, N>, Sums<Stored, N>> total;
#pragma unroll
        for (int i = 0; i < N; ++i) total.fields[i] = fields[i];
        return total;
    }
};

template <class T, int NORM, int OF>
struct ReduceNorm : Reducer<ReduceNorm<T, NORM, OF>, T, OF == NORM_OF_IMAGE ? 1 : 2, Reach::MASKED>,
                    Norms<Linear<T>, Quadratic<T>, NORM, OF == NORM_OF_BOTH ? 2 : 1> {
    DEVICE void add(Linear<T> a, Linear<T> b, u32, u32) {
        this->include(0, OF == NORM_OF_IMAGE ? a : a - b);
        if constexpr (OF == NORM_OF_BOTH) this->include(1, b);
    }

    static DEVICE auto terms(T a, T b, const auto&) requires(std::is_same_v<T, f32> && NORM != NORM_INF) {
        const auto alone = [](f32 x) { return NORM == NORM_L1 ? Term{{fabsf(x)}} : Term::product(x, x); };
        const Term apart = NORM == NORM_L1 ? Term{compensated_gap(a, b)} : Term::square(Compensated::sum(a, -b));
        if constexpr (OF == NORM_OF_BOTH) return Terms<2>{{apart, alone(b)}};
        else return Terms<1>{{OF == NORM_OF_IMAGE ? alone(a) : apart}};
    }
};

// Two f32s hold a difference exactly, unless it overflows.
template <int OF>
    requires(!HAS_FAST_F64 || OF == NORM_OF_IMAGE)
struct ReduceNorm<f32, NORM_INF, OF> : Reducer<ReduceNorm<f32, NORM_INF, OF>, f32, OF == NORM_OF_IMAGE ? 1 : 2, Reach::MASKED> {
    using Wide = Norms<f64, void, NORM_INF, OF == NORM_OF_BOTH ? 2 : 1>;
    using Report = typename Wide::Report;
    Compensated apart;
    f32 alone = 0;
    f64 huge = 0;

    DEVICE void add(f32 a, f32 b, u32, u32) {
        alone = fmaxf(alone, fabsf(b));
        if constexpr (OF != NORM_OF_IMAGE) {
            const Compensated gap = compensated_gap(a, b);
            if (gap.high >= 0x1p127f) huge = greater_gap(huge, a, b);
            else if (gap > apart) apart = gap;
        }
    }

    DEVICE auto total() const {
        if constexpr (OF == NORM_OF_IMAGE) return Peaks<f64, 1>{{alone}};
        else if constexpr (OF == NORM_OF_BOTH) return Peaks<f64, 2>{{fmax(huge, apart.widened()), alone}};
        else return Peaks<f64, 1>{{fmax(huge, apart.widened())}};
    }

    // As a call it stays a branch, and no element pays for it.
    static __device__ __noinline__ f64 greater_gap(f64 peak, f32 a, f32 b) { return fmax(peak, fabs(f64(a) - b)); }
};

// The greatest magnitude of `Gap::exact(a, b)`. Most elements are ruled out by `Gap::rough`, which is within 2^-20 of it
// or else NaN. The one that leads is kept as it is, and only its close rivals are worked out at once.
template <class Gap, class T>
struct GreatestGap {
    using Report = ReportPeak<f64>;
    T leaders[2] = {};
    f32 lead = 0;
    f64 of_rivals = 0;

    DEVICE void include(T a, T b) {
        constexpr f32 MARGIN = 0x1p-18f;
        const f32 rough = Gap::rough(a, b);
        if (rough > lead * (1 + MARGIN)) leaders[0] = a, leaders[1] = b, lead = rough;
        else if (!(rough <= lead * (1 - MARGIN))) of_rivals = fmax(of_rivals, abs(Gap::exact(a, b)));
    }

    DEVICE Peaks<f64, 1> total() const { return {{fmax(of_rivals, abs(Gap::exact(leaders[0], leaders[1])))}}; }
};

// For one channel of the wide and the complex types. The greatest of `has_squares` is left squared.
template <class T, int NORM, int OF>
struct ReduceDistance : Reducer<ReduceDistance<T, NORM, OF>, T, OF == NORM_OF_IMAGE ? 1 : 2, Reach::FLAT>,
                        Norms<decltype(distance(T{}, T{})), void, NORM, 1> {
    DEVICE void add(T a, T b, u32, u32) {
        if constexpr (OF == NORM_OF_IMAGE) b = {};
        if constexpr (has_squares<T> && NORM == NORM_INF) this->include(0, squared_distance(a, b));
        else this->include(0, distance(a, b));
    }

    static DEVICE Terms<1> terms(T a, T b, const auto&) requires(has_squares<T> && has_narrow_parts<T>) {
        return {{{compensated_squared_gap(a, OF == NORM_OF_IMAGE ? T{} : b).root()}}};
    }
};

template <class T, int OF>
    requires(!HAS_FAST_F64 && has_squares<T> && sizeof(T) == 8)
struct ReduceDistance<T, NORM_INF, OF> : Reducer<ReduceDistance<T, NORM_INF, OF>, T, OF == NORM_OF_IMAGE ? 1 : 2, Reach::FLAT>,
                                         GreatestGap<ReduceDistance<T, NORM_INF, OF>, T> {
    static DEVICE f32 rough(T a, T b) { return compensated_squared_gap(a, b).high; }
    static DEVICE f64 exact(T a, T b) { return squared_distance(a, b); }
    DEVICE void add(T a, T b, u32, u32) { this->include(a, OF == NORM_OF_IMAGE ? T{} : b); }
};

template <>
struct ReduceDistance<ci16, NORM_INF, NORM_OF_DIFFERENCE> : Reducer<ReduceDistance<ci16, NORM_INF, NORM_OF_DIFFERENCE>, ci16, 2, Reach::FLAT> {
    using Report = ReportPeak<f64>;
    u64 peak = 0;

    DEVICE void add(ci16 a, ci16 b, u32, u32) { peak = max(peak, whole_gap(a, b)); }
    DEVICE Peaks<f64, 1> total() const { return {{f64(peak)}}; }
};
